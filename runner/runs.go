package runner

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/feed"
	"viewport/runner/record"
)

// Run loads a run, with the reason if its recording is held up.
func (r *Runner) Run(id string) (*models.Run, error) {
	run, err := r.DB.Run(id)
	if err != nil {
		return nil, err
	}
	if live := r.findLive(id); live != nil && run.Active() {
		stalled := ""
		if live.active() {
			stalled = live.conn.Load().Stalled()
		}
		live.mu.Lock()
		defer live.mu.Unlock()
		run.Problem = models.Optional(cmp.Or(stalled, live.trouble, string(run.Problem)))
	}
	return run, nil
}

// Events opens a run's recording after an event. It also gives the id of the newest event.
func (r *Runner) Events(id string, after int64) (reader *record.Reader, last int64, err error) {
	if live := r.findLive(id); live != nil {
		return record.NewReader(r.DB, id, live.log, after), live.log.Last(), nil
	}
	run, err := r.DB.Run(id)
	if err != nil {
		return nil, 0, err
	}
	return record.NewReader(r.DB, id, nil, after), run.LastEvent, nil
}

// Latest gives a run's newest events: at most count, and no more than about a megabyte.
func (r *Runner) Latest(ctx context.Context, id string, count int64) ([]record.Event, error) {
	_, last, err := r.Events(id, 0)
	if err != nil {
		return nil, err
	}
	reader, _, err := r.Events(id, max(last-count, 0))
	if err != nil {
		return nil, err
	}
	var events []record.Event
	size := 0
	for e, err := range reader.Through(ctx, last) {
		if err != nil {
			return nil, err
		}
		events = append(events, e)
		for size += len(e.Data); size > 1<<20 && len(events) > 1; {
			size -= len(events[0].Data)
			events[0], events = record.Event{}, events[1:]
		}
	}
	return events, nil
}

// Holders gives the run of each live holder, by process id.
func (r *Runner) Holders() map[int]string {
	r.awaitStarts()
	r.mu.Lock()
	defer r.mu.Unlock()
	holders := map[int]string{}
	for id, live := range r.live {
		if live.active() && live.run.HolderPID != 0 {
			holders[live.run.HolderPID] = id
		}
	}
	return holders
}

// Rename changes what a run is called.
func (r *Runner) Rename(id, name string) (*models.Run, error) {
	if name = strings.Join(strings.Fields(name), " "); name == "" {
		return nil, models.Invalid.Errorf("bad_name", "A run's name cannot be blank.")
	}
	if err := checkName(name); err != nil {
		return nil, err
	}
	if err := r.DB.UpdateRun(id, models.Run{Name: name}, "Name"); err != nil {
		return nil, err
	}
	r.Feed.Publish(feed.Run, id)
	return r.Run(id)
}

// Delete removes a run that has ended, with all that was recorded of it.
func (r *Runner) Delete(ctx context.Context, id string) error {
	run, err := r.DB.Run(id)
	if err != nil {
		return err
	}
	if run.Active() {
		return models.Conflict.Errorf("active", "Run %s is still %s. Kill it before deleting it.", id, run.Status)
	}
	if err := r.dropWorktree(ctx, run); err != nil {
		return err
	}
	if err := r.Forget(ctx, run); err != nil {
		return err
	}
	if live := r.findLive(id); live != nil {
		live.stop()
		<-live.stopped
	}
	if err := r.DB.DeleteRun(id); err != nil {
		return err
	}
	r.Feed.Publish(feed.Run, id)
	return nil
}

// sweep clears the folders that a server killed at the wrong moment left behind.
func (r *Runner) sweep() error {
	entries, err := os.ReadDir(r.Config.Dir.Run(""))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if run, err := r.DB.Run(entry.Name()); err == nil && run.ScreenDone {
			r.clear(run)
		}
	}
	return err
}

// clear removes an ended run's folder, once its agent has had back whatever it saved there.
func (r *Runner) clear(run *models.Run) {
	var err error
	if adapter, ok := agent.ByID(string(run.Agent)); ok {
		err = adapter.Finish(r.agentDir(run.ID))
	}
	if err == nil {
		err = os.RemoveAll(r.Config.Dir.Run(run.ID))
	}
	if err != nil {
		slog.Error("the run's folder was kept", "run", run.ID, "error", err)
	}
}

func (r *Runner) agentDir(id string) string { return filepath.Join(r.Config.Dir.Run(id), "agent") }

func isCancelled(err error) bool { return errors.Is(err, context.Canceled) }
