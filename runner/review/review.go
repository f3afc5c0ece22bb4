// Package review makes turns out of what agents report, and carries out what people decide about them.
//
// Hooks say when and who; workspace snapshots say what. Each run has a tracker, which handles the
// run's stored hook reports in order and commits its cursor with their effects, so a report counts
// once however often the server is killed.
package review

import (
	"context"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/feed"
	"viewport/runner/workspace"
)

// firstSnapshotWait is the longest that a command without hooks is held back for the snapshot of its start.
const firstSnapshotWait = 5 * time.Second

// Review tracks the turns of all runs.
type Review struct {
	db      *models.DB
	feed    *feed.Feed
	runner  *runner.Runner
	store   *workspace.Store
	started time.Time // reports older than this were made while no server could take a snapshot

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu       sync.Mutex
	trackers map[string]*tracker

	deciding sync.Mutex // one decision on a turn at a time
}

// New makes the Review of a Runner's runs.
func New(runs *runner.Runner) *Review {
	r := &Review{
		db: runs.DB, feed: runs.Feed, runner: runs, store: workspace.NewStore(runs.Config.Dir.Join("workspaces")),
		started: time.Now(), trackers: map[string]*tracker{},
	}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// Adopt goes on with the runs that an earlier server left unfinished.
func (r *Review) Adopt() error {
	if err := r.recoverRestores(); err != nil {
		return err
	}
	trackings, err := r.db.UnfinishedTrackings()
	if err != nil {
		return err
	}
	for _, tracking := range trackings {
		run, err := r.db.Run(tracking.RunID)
		if err != nil {
			return err
		}
		r.track(run)
	}
	return nil
}

// Close stops all trackers.
func (r *Review) Close() {
	r.cancel()
	r.workers.Wait()
}

// Drain waits for the last turn of every run, once all have ended.
func (r *Review) Drain(ctx context.Context) {
	defer context.AfterFunc(ctx, r.cancel)()
	r.workers.Wait()
}

// Prepare starts tracking a run whose command is about to start.
//
// An agent starts at once, since its first tool call waits for the snapshot. Any other command
// could change files straight away, so it waits here.
func (r *Review) Prepare(_ context.Context, run *models.Run) error {
	if err := r.db.SaveTracking(&models.Tracking{RunID: run.ID}); err != nil {
		return err
	}
	t := r.track(new(*run))
	if run.Agent == "" || run.SettingUp() {
		select {
		case <-t.begun:
		case <-time.After(firstSnapshotWait):
			t.startedEarly.Store(true)
		}
	}
	return nil
}

// Forget stops tracking a run, and frees its snapshots.
func (r *Review) Forget(ctx context.Context, run *models.Run) error {
	if t := r.tracker(run.ID); t != nil {
		t.stop()
		<-t.stopped
	}
	return r.store.Forget(ctx, run.ID)
}

// Settle waits until an ended run's last turn is stored. For an active run it returns at once.
func (r *Review) Settle(ctx context.Context, run *models.Run) {
	if t := r.tracker(run.ID); t != nil && !run.Active() {
		select {
		case <-t.stopped:
		case <-ctx.Done():
		}
	}
}

// Cut ends a run's current turn by hand, and gives that turn.
func (r *Review) Cut(ctx context.Context, runID string) (turn *models.Turn, err error) {
	err = r.onTracker(ctx, runID, func(t *tracker) error {
		turn = t.cut()
		return nil
	})
	return turn, err
}

func (r *Review) tracker(runID string) *tracker {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.trackers[runID]
}

// onTracker runs work on a run's tracker, between two reports, and commits what it changed.
func (r *Review) onTracker(ctx context.Context, runID string, work func(*tracker) error) error {
	if t := r.tracker(runID); t != nil {
		req := request{work: work, done: make(chan error, 1)}
		select {
		case t.requests <- req:
			return <-req.done
		case <-ctx.Done():
			return ctx.Err()
		case <-t.stopped:
		}
	}
	if _, err := r.db.Run(runID); err != nil {
		return err
	}
	return models.Conflict.Errorf("not_active", "Run %s is not running.", runID)
}

func (r *Review) track(run *models.Run) *tracker {
	t := newTracker(r, run)
	r.mu.Lock()
	r.trackers[run.ID] = t
	r.mu.Unlock()
	r.workers.Go(func() {
		runner.Contain("track", run.ID, t.work)
		t.stop()
		t.background.Wait()
		t.markBegun()
		r.mu.Lock()
		delete(r.trackers, run.ID)
		r.mu.Unlock()
		close(t.stopped)
	})
	return t
}
