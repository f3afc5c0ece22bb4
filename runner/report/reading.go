// Package report sums a run up, and exports it as a transcript, a report or a bundle.
//
// Each event and line is read once for the summary, whose progress is stored. Exports stream.
package report

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/evidence"
	"viewport/runner/feed"
	"viewport/runner/pins"
	"viewport/runner/record"
	"viewport/runner/review"
)

// Scanned is published with a run's id when errors were found that Errors could not wait for.
const Scanned feed.Kind = "scanned"

// inlineLines is the most unread lines that Errors reads while its caller waits.
const inlineLines = 20_000

// Reports reads a Runner's runs.
type Reports struct {
	db     *models.DB
	runner *runner.Runner
	review *review.Review
	pins   *pins.Pins

	ctx      context.Context
	cancel   context.CancelFunc
	scans    singleflight.Group
	scanners sync.WaitGroup
}

// New makes Reports. The caller must Close them.
func New(runs *runner.Runner, turns *review.Review, pinned *pins.Pins) *Reports {
	r := &Reports{db: runs.DB, runner: runs, review: turns, pins: pinned}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// Close stops the reading that goes on in the background.
func (r *Reports) Close() {
	r.cancel()
	r.scanners.Wait()
}

// load gives a stored reading, or the zero value.
func load[T evidence.Activity | evidence.Scan](db *models.DB, runID, part string) (*T, error) {
	state := new(T)
	stored, err := db.Reading(runID, part)
	if models.NotFound.Is(err) {
		return state, nil
	}
	if err != nil {
		return nil, err
	}
	return state, json.Unmarshal(stored.State, state)
}

// save keeps a reading. If it cannot, as on a full disk, the reading is still right and is only done again.
func save[T evidence.Activity | evidence.Scan](db *models.DB, runID, part string, state *T) {
	if encoded, err := json.Marshal(state); err == nil {
		_ = db.SaveReading(&models.Reading{RunID: runID, Part: part, State: encoded})
	}
}

// activity brings the reading of a run's events up to the present.
func (r *Reports) activity(ctx context.Context, runID string) (*evidence.Activity, error) {
	activity, err := load[evidence.Activity](r.db, runID, "events")
	if err != nil {
		return nil, err
	}
	reader, last, err := r.runner.Events(runID, activity.Through)
	if err != nil || last <= activity.Through {
		return activity, err
	}
	defer save(r.db, runID, "events", activity)
	for e, err := range reader.Through(ctx, last) {
		if err != nil {
			return nil, err
		}
		activity.Add(e)
	}
	return activity, nil
}

// scan reads the lines that the stored scan lacks. Those still on the screen may change, so they are read each time.
func (r *Reports) scan(ctx context.Context, text *record.Text) (*evidence.Scan, error) {
	scan, err := load[evidence.Scan](r.db, text.RunID, "lines")
	if err != nil {
		return nil, err
	}
	stored, from := &record.Text{DB: r.db, RunID: text.RunID}, scan.Through
	for err == nil {
		var block *record.Block
		if block, err = stored.BlockAt(scan.Through + 1); err == nil {
			scan.Add(block)
			err = ctx.Err()
		}
	}
	if scan.Through > from {
		save(r.db, text.RunID, "lines", scan)
	}
	if !models.NotFound.Is(err) {
		return nil, err
	}
	for _, block := range text.Unstored {
		scan.Add(block)
	}
	return scan, nil
}

// Errors gives the lines of a run that look like errors, without delay: a long backlog is read in the background.
func (r *Reports) Errors(runID string) ([]models.Moment, error) {
	ctx, cancel := context.WithTimeout(r.ctx, 20*time.Millisecond)
	defer cancel()
	text, _ := r.runner.Lines(ctx, runID)
	scan, loadErr := load[evidence.Scan](r.db, runID, "lines")
	stored, err := r.db.StoredLines(runID)
	if err := errors.Join(loadErr, err); err != nil {
		return nil, err
	}
	if stored-scan.Through > inlineLines {
		r.scanners.Go(func() { runner.Contain("scan", runID, func() error { return r.scanBacklog(runID) }) })
	} else if scan, err = r.scan(r.ctx, text); err != nil {
		return nil, err
	}
	moments := make([]models.Moment, len(scan.Errors))
	for i, signal := range scan.Errors {
		moments[i] = models.Moment{EventID: signal.EventID, At: signal.At, Label: signal.Text}
	}
	return moments, nil
}

func (r *Reports) scanBacklog(runID string) error {
	_, err, _ := r.scans.Do(runID, func() (any, error) {
		scan, err := r.scan(r.ctx, &record.Text{DB: r.db, RunID: runID})
		if err == nil && len(scan.Errors) > 0 {
			r.runner.Feed.Publish(Scanned, runID)
		}
		return nil, err
	})
	return err
}

// WriteTranscript writes a run's whole transcript.
func (r *Reports) WriteTranscript(ctx context.Context, w io.Writer, run *models.Run) error {
	activity, err := r.activity(ctx, run.ID)
	if err != nil {
		return err
	}
	return evidence.WriteTranscript(w, run, activity.Statuses, r.runner.Text(ctx, run.ID, 0))
}
