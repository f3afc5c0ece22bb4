package review

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/feed"
	"viewport/runner/record"
	"viewport/runner/workspace"
)

const reportPage = 64

// tracker follows one run. All its work happens on one goroutine, as a series of steps:
// each changes the state in memory and is then committed whole.
type tracker struct {
	*Review
	ctx          context.Context
	stop         context.CancelFunc
	stopped      chan struct{}
	begun        chan struct{} // closed once the first snapshot is taken
	markBegun    func()
	startedEarly atomic.Bool // the command started before that
	requests     chan request
	captures     chan capture
	background   sync.WaitGroup

	runID     string
	run       *models.Run
	adapter   agent.Adapter // nil for a command that is no known agent
	workspace *workspace.Workspace

	state
}

// state is what a tracker loads again from the database after a failed commit.
type state struct {
	tracking *models.Tracking
	stored   models.Tracking // tracking as it was last committed
	turn     *models.Turn    // the open one, or nil
	unsaved  changes
	// lastMissedPrompt is the newest prompt that was reported while no server ran.
	lastMissedPrompt int64
	lastReportAt     time.Time
	asking           bool // an approval is pending, or a dialog has been announced
	asks             askState
	refresh          refresher
	watch            screenWatch
	steers           steerState
}

// changes is what the current step has to commit.
type changes struct {
	turns    []*models.Turn
	newFiles []*models.Turn // those of turns whose files changed
	calls    []changedCall
	// Other writes of the step, which follow those of the turns, and what is to happen once all are committed.
	writes []func(tx *models.DB) error
	after  []func()
}

type changedCall struct {
	turn  *models.Turn
	index int
}

// request is work that another goroutine wants done as a step.
type request struct {
	work func(*tracker) error
	done chan error
}

// report is a parsed hook report.
type report struct {
	agent.Event
	id int64
	at time.Time
}

func newTracker(r *Review, run *models.Run) *tracker {
	t := &tracker{
		Review: r, runID: run.ID, run: run, workspace: r.store.Workspace(run.Workspace),
		stopped: make(chan struct{}), begun: make(chan struct{}), requests: make(chan request), captures: make(chan capture),
	}
	t.ctx, t.stop = context.WithCancel(r.ctx)
	t.markBegun = sync.OnceFunc(func() { close(t.begun) })
	t.adapter, _ = agent.ByID(string(run.Agent))
	return t
}

// work tracks the run to its end. After a failure it starts again from what was committed.
func (t *tracker) work() error {
	id := t.runID
	changed := t.feed.Listen(feed.Topic{Kind: feed.Hook, ID: id}, feed.Topic{Kind: feed.Run, ID: id}, feed.Topic{Kind: feed.Screen, ID: id})
	defer changed.Close()
	for {
		err := t.load()
		if err == nil {
			err = t.follow(changed)
		}
		if err == nil || t.ctx.Err() != nil || models.NotFound.Is(err) {
			return err
		}
		slog.Error("tracking turns failed, and will be tried again", "run", id, "error", err)
		select {
		case <-time.After(time.Second):
		case <-t.ctx.Done():
		}
	}
}

func (t *tracker) load() (err error) {
	t.state = state{}
	if t.tracking, err = t.db.Tracking(t.runID); err != nil {
		return err
	}
	if t.turn, err = t.db.OpenTurn(t.runID); err != nil && !models.NotFound.Is(err) {
		return err
	}
	err = t.eachReport(func(r report) error {
		if t.missed(r.at) && r.Kind == agent.Prompt {
			t.lastMissedPrompt = r.id
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := errors.Join(t.loadAsks(), t.loadSteers()); err != nil {
		return err
	}
	defer t.markBegun()
	if t.tracking.SnapshotAt.IsZero() {
		t.begin()
	}
	return t.commit()
}

func (t *tracker) follow(changed *feed.Listener) (err error) {
	for stale := true; err == nil; {
		if stale {
			// The run is loaded first: if it has ended, all its reports are stored.
			run, err := t.db.Run(t.runID)
			if err != nil {
				return err
			}
			t.run = run
			if err := t.eachReport(t.handle); err != nil {
				return err
			}
			if !t.run.Active() {
				t.finish()
				t.finishAsks()
				t.finishSteers()
				return t.commit()
			}
			t.followHooks()
			if err := t.commit(); err != nil {
				return err
			}
		}
		t.startRefresh()
		stale, err = t.step(changed)
	}
	return err
}

// step waits for something to happen and deals with it. It reports whether the run or its reports changed.
func (t *tracker) step(changed *feed.Listener) (stale bool, err error) {
	select {
	case <-t.ctx.Done():
		return false, t.ctx.Err()
	case <-changed.C:
		for _, topic := range changed.Take() {
			stale = stale || topic.Kind != feed.Screen
		}
		t.watch.schedule()
		return stale, nil
	case <-t.watch.due:
		t.observe()
		t.steerOnLook()
	case captured := <-t.captures:
		// Any tool whose work the capture shows has reported its start by now.
		if err := t.eachReport(t.handle); err != nil {
			return false, err
		}
		t.finishRefresh(captured)
	case req := <-t.requests:
		return false, t.serve(req)
	}
	return false, t.commit()
}

func (t *tracker) serve(req request) (err error) {
	refusal := errors.New("the request was cut short")
	defer func() { req.done <- errors.Join(refusal, err) }()
	if err := t.eachReport(t.handle); err != nil {
		return err
	}
	refusal = req.work(t)
	return t.commit()
}

// eachReport visits the reports after the cursor. One that cannot be parsed has the kind Other.
func (t *tracker) eachReport(visit func(report) error) error {
	for after := t.tracking.Cursor; t.adapter != nil; {
		page, err := t.db.HookReports(t.runID, after, reportPage)
		for _, stored := range page {
			after = stored.EventID
			if err := visit(t.parse(stored)); err != nil {
				return err
			}
		}
		if len(page) < reportPage {
			return err
		}
	}
	return nil
}

func (t *tracker) parse(stored models.HookReport) report {
	r := report{id: stored.EventID, at: stored.At}
	payload, err := record.Decompress(stored.Payload)
	if err == nil {
		r.Event, err = t.adapter.Parse(payload)
	}
	if err != nil {
		slog.Warn("a hook report was passed over", "run", t.runID, "event", r.id, "error", err)
		r.Event = agent.Event{Kind: agent.Other}
	}
	return r
}

// missed reports whether a moment passed with no server to take a snapshot.
func (t *tracker) missed(at time.Time) bool { return at.Before(t.started) }

// touch marks a turn as changed by this step.
func (t *tracker) touch(turn *models.Turn) {
	if !slices.Contains(t.unsaved.turns, turn) {
		t.unsaved.turns = append(t.unsaved.turns, turn)
	}
}

// commit stores what the step changed, with the cursor, and tells listeners.
func (t *tracker) commit() error {
	if err := t.ctx.Err(); err != nil {
		return err // the step's snapshots were cut short, and must not be stored as failures
	}
	t.noteAsking()
	unsaved, run := t.unsaved, *t.run
	run.Activity, run.Problem = t.activity(), t.problem()
	runChanged := run.Active() && (run.Activity != t.run.Activity || run.Problem != t.run.Problem)
	if !runChanged && len(unsaved.turns)+len(unsaved.writes)+len(unsaved.after) == 0 && !t.trackingChanged() {
		return nil
	}
	err := t.db.Tx(func(tx *models.DB) error {
		if runChanged {
			if err := tx.UpdateActiveRun(run.ID, run, "Activity", "Problem"); err != nil {
				return err
			}
		}
		return errors.Join(unsaved.store(tx), tx.SaveTracking(t.tracking))
	})
	if err != nil {
		return err
	}
	t.unsaved, t.run, t.stored = changes{}, &run, *t.tracking
	if runChanged {
		t.feed.Publish(feed.Run, run.ID)
	}
	if len(unsaved.turns) > 0 {
		t.feed.Publish(feed.Turn, run.ID)
	}
	for _, then := range unsaved.after {
		then()
	}
	return nil
}

func (t *tracker) trackingChanged() bool { return !reflect.DeepEqual(*t.tracking, t.stored) }

func (c changes) store(tx *models.DB) error {
	for _, turn := range c.turns {
		if err := tx.SaveTurn(turn); err != nil {
			return err
		}
	}
	for _, turn := range c.newFiles {
		if err := tx.ReplaceTurnFiles(turn); err != nil {
			return err
		}
	}
	for _, changed := range c.calls {
		call := &changed.turn.Calls[changed.index]
		call.TurnID = changed.turn.ID
		if err := tx.SaveToolCall(call); err != nil {
			return err
		}
	}
	for _, write := range c.writes {
		if err := write(tx); err != nil {
			return err
		}
	}
	return nil
}
