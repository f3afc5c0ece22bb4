package review

import (
	"time"

	"viewport/models"
	"viewport/runner/agent"
)

const (
	lookEvery = 250 * time.Millisecond
	// An input box must stay up this long before it is taken for an interrupt: agents show it for a moment between steps.
	interruptAfter       = 2500 * time.Millisecond
	interruptNoticeAfter = 500 * time.Millisecond
	hooksOverdueAfter    = 10 * time.Second
	// A turn without hooks is refreshed after output, no more often than this.
	hooklessRefresh = 2 * time.Second
)

// screenWatch reads an agent's screen a few times a second while it changes, and never while it is still.
type screenWatch struct {
	due     <-chan time.Time
	seen    agent.Observation
	since   time.Time // when seen.State was first seen
	changed bool      // the screen has changed since the last refresh
}

func (w *screenWatch) schedule() {
	w.changed = true
	w.again()
}

func (w *screenWatch) again() {
	if w.due == nil {
		w.due = time.After(lookEvery)
	}
}

// observe is the step for a look at the screen.
func (t *tracker) observe() {
	t.watch.due = nil
	if t.turn != nil && t.turn.Origin == models.FromCut {
		t.refreshHookless()
	}
	if t.adapter == nil {
		return
	}
	current, ok := t.runner.Screen(t.runID)
	if !ok {
		t.watch.again()
		return
	}
	t.read(current)
	t.resendReplies()
	t.followHooks()
	t.noticeCancelledCall()
	t.noticeInterrupt()
	t.noticeMissingHooks()
	t.followDialog()
}

func (t *tracker) read(current agent.Screen) {
	seen := t.adapter.Observe(current)
	if seen.State != t.watch.seen.State {
		t.watch.since = time.Now()
	}
	t.watch.seen = seen
	t.asks.dialog.see(seen.Dialog, current)
}

// refreshHookless spends at most a tenth of the time on snapshots.
func (t *tracker) refreshHookless() {
	if !t.watch.changed {
		return
	}
	if time.Since(t.tracking.SnapshotAt) < max(hooklessRefresh, 10*t.refresh.took) {
		t.watch.again()
		return
	}
	t.refresh.wanted, t.watch.changed = true, false
}

// noticeCancelledCall lets go of a call in review that its agent has dropped, and would still wait on.
func (t *tracker) noticeCancelledCall() {
	if t.watch.seen.State != agent.Working || !t.watch.seen.Interrupted || len(t.asks.pending) == 0 {
		return
	}
	if time.Since(t.lastReportAt) < interruptNoticeAfter { // the screen may still be that of the turn before
		t.watch.again()
		return
	}
	t.workEnded("", true)
}

// noticeInterrupt ends a turn whose agent is back at its input box with no stop hook.
func (t *tracker) noticeInterrupt() {
	if t.turn == nil || t.turn.Origin != models.FromPrompt || t.watch.seen.State != agent.Ready || t.adapter.Traits().ReportsInterrupts {
		return
	}
	patience := interruptAfter
	if t.watch.seen.Interrupted {
		patience = interruptNoticeAfter
	}
	if time.Since(t.watch.since) < patience || time.Since(t.lastReportAt) < patience || t.run.Status == models.Paused {
		t.watch.again()
		return
	}
	t.close(models.TurnInterrupted, t.now())
	t.workEnded("", true)
}

// noticeMissingHooks falls back to one long turn when an agent is at work and no hook has reported.
func (t *tracker) noticeMissingHooks() {
	state := t.watch.seen.State
	expected := state == agent.Working || state == agent.Ready && !t.adapter.Traits().StartsSessionAtPrompt
	if t.tracking.Cursor > 0 || t.turn != nil || !expected {
		return
	}
	if time.Since(t.watch.since) < hooksOverdueAfter {
		t.watch.again()
		return
	}
	t.openAtLastSnapshot(models.FromCut, moment{at: t.tracking.SnapshotAt})
}

func (t *tracker) activity() models.Activity {
	state := t.watch.seen.State
	switch {
	case t.adapter == nil:
		return ""
	case len(t.asks.pending) > 0:
		return models.Waiting
	case t.turn != nil && t.turn.Origin != models.FromCut, t.tracking.Cursor == 0 && state == agent.Working:
		return models.Working
	case t.tracking.Cursor > 0 || state == agent.Ready:
		return models.Idle
	}
	return ""
}

func (t *tracker) problem() models.Optional {
	if t.mayLackHooks() || t.tracking.Cursor > 0 || t.turn == nil {
		return ""
	}
	if t.run.Review {
		return models.Optional("Review mode is not protecting this run: " + t.adapter.Name() + "'s hooks have not reported, " +
			"so its tools run unasked. Kill it, and check that its settings allow hooks.")
	}
	return models.Optional(t.adapter.Name() + "'s hooks have not reported, so its turns cannot be told apart. " +
		"Check that its settings allow hooks.")
}
