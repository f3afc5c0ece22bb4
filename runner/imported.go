package runner

import (
	"time"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/record"
)

// followPatience lets small recordings be followed one at a time, and keeps a large one from holding up the rest.
const followPatience = 200 * time.Millisecond

// Import stores a run that has ended elsewhere, with its events and whatever else more stores, in one transaction.
// If the run is there already, its recording and outcome are replaced, and its name and pins stay.
func (r *Runner) Import(run *models.Run, events []record.Event, more func(tx *models.DB) error) error {
	if live := r.findLive(run.ID); live != nil {
		live.stop()
		<-live.stopped
	}
	run.LastEvent, run.EnvKeys = int64(len(events)), []string{}
	err := r.DB.Tx(func(tx *models.DB) error {
		if err := replaceRun(tx, run); err != nil {
			return err
		}
		if err := record.Store(tx, run.ID, events); err != nil {
			return err
		}
		return more(tx)
	})
	if err != nil {
		return err
	}
	r.supervise(run, nil)
	if live := r.findLive(run.ID); live != nil {
		select {
		case <-live.stopped:
		case <-time.After(followPatience):
		}
	}
	r.Feed.Publish(feed.Run, run.ID)
	return nil
}

func replaceRun(tx *models.DB, run *models.Run) error {
	old, err := tx.Run(run.ID)
	if models.NotFound.Is(err) {
		return tx.CreateRun(run)
	}
	if err != nil {
		return err
	}
	run.Seq = old.Seq
	if err := tx.ClearRecording(run); err != nil {
		return err
	}
	return tx.UpdateRun(run.ID, *run, "Cwd", "Workspace", "Status", "ExitCode", "Problem", "LastEvent", "ScreenDone", "StartedAt", "EndedAt")
}
