package review

import (
	"slices"

	"viewport/models"
)

// A turn with one of these caveats and no files cannot be said to have changed nothing.
const (
	missedIntoEarlier = "Viewport was not running when this turn began, so changes that it made may be listed under an earlier turn."
	missedIntoLater   = "Viewport was not running when this turn ended, so changes that it made may be listed under a later turn."
)

// begin takes the run's first snapshot. A command with no hooks is one turn, from here.
func (t *tracker) begin() {
	first := t.capture(t.ctx, t.run.Workspace, nil)
	t.remember(first)
	if !t.mayLackHooks() || t.run.SettingUp() {
		return
	}
	t.openAtLastSnapshot(models.FromCut, moment{at: t.run.StartedAt})
	t.turn.Unavailable = first.failure()
	if t.adapter == nil && (t.startedEarly.Load() || t.missed(t.run.StartedAt)) {
		t.caveat(t.turn, "The command started before the first snapshot was finished, so its earliest changes may be missing here.")
	}
}

// mayLackHooks reports whether it is in order that no hook has reported, and that none ever will.
func (t *tracker) mayLackHooks() bool {
	return t.adapter == nil || t.adapter.Traits().NeedsInstall && t.tracking.Cursor == 0 && !t.run.Review
}

// open starts a turn from a new snapshot, setting apart what changed since the last one.
func (t *tracker) open(origin models.Origin, start moment) {
	if t.missed(start.at) {
		t.openAtLastSnapshot(origin, start)
		if t.tracking.SnapshotAt.After(start.at) {
			t.caveat(t.turn, missedIntoEarlier)
		} else {
			t.caveat(t.turn, "Viewport was not running when this turn began, so earlier changes may be listed here.")
		}
		return
	}
	captured := t.setApart(start)
	t.openAtLastSnapshot(origin, start)
	if captured.encoded == nil {
		t.turn.StartSnapshot, t.turn.Unavailable = nil, captured.failure()
	}
}

func (t *tracker) openAtLastSnapshot(origin models.Origin, start moment) {
	t.tracking.Turns++
	t.turn = t.newTurn(origin, start)
	t.touch(t.turn)
}

func (t *tracker) newTurn(origin models.Origin, start moment) *models.Turn {
	return &models.Turn{
		RunID: t.runID, Workspace: t.run.Workspace, Number: t.tracking.Turns, Origin: origin, State: models.TurnOpen,
		Task: t.run.Task, Digest: digestOf(nil), StartSnapshot: t.tracking.Snapshot, StartEvent: start.event, StartedAt: start.at,
		Files: []models.TurnFile{}, Calls: []models.ToolCall{},
	}
}

// setApart takes a snapshot, and stores what changed since the last one as nobody's turn.
func (t *tracker) setApart(end moment) capture {
	between := t.newTurn(models.Between, moment{event: end.event, at: t.tracking.SnapshotAt})
	captured := t.capture(t.ctx, between.Workspace, between.StartSnapshot)
	if len(captured.diff.Changes) > 0 {
		t.apply(between, captured)
		between.State, between.EndEvent, between.CompletedAt = models.TurnClosed, end.event, &end.at
		if t.run.SettingUp() {
			between.Message = "The worktree's set-up command changed these files."
		}
	}
	t.remember(captured)
	return captured
}

// close ends the open turn at a new snapshot.
func (t *tracker) close(state models.TurnState, end moment) {
	if t.missed(end.at) && end.event < t.lastMissedPrompt {
		t.caveat(t.turn, missedIntoLater)
		t.closeAtLastSnapshot(state, end)
		return
	}
	if t.missed(end.at) {
		t.caveat(t.turn, "Viewport was not running when this turn ended, so later changes may be listed here.")
	}
	t.endCalls(end.at)
	t.update(t.turn)
	t.closeAtLastSnapshot(state, end)
}

func (t *tracker) closeAtLastSnapshot(state models.TurnState, end moment) {
	t.endCalls(end.at)
	displaced := slices.Contains(t.turn.Caveats, missedIntoEarlier) || slices.Contains(t.turn.Caveats, missedIntoLater)
	if displaced && t.turn.FileCount == 0 && t.turn.Unavailable == "" {
		t.turn.Unavailable = "No snapshot sets them apart from those of another turn."
	}
	t.turn.State, t.turn.EndEvent, t.turn.CompletedAt = state, end.event, &end.at
	t.touch(t.turn)
	t.followBranch(t.turn)
	t.turn, t.asking, t.refresh.wanted = nil, false, false
}

// cut ends the current turn by hand. Where work goes on, the next turn starts from the same snapshot.
func (t *tracker) cut() *models.Turn {
	now, goesOn := t.now(), t.turn != nil
	if !goesOn {
		t.openAtLastSnapshot(models.FromCut, moment{event: now.event, at: t.tracking.SnapshotAt})
	}
	ended := t.turn
	t.close(models.TurnClosed, now)
	if goesOn {
		t.openAtLastSnapshot(ended.Origin, now)
		t.turn.AgentTurn = ended.AgentTurn
	}
	return ended
}

// finish accounts for the last changes of a run that has ended.
func (t *tracker) finish() {
	t.tracking.Done = true
	end := moment{event: t.run.LastEvent, at: *t.run.EndedAt}
	if t.turn == nil && !t.run.HooksSeen && t.run.Status != models.Failed && !t.run.SettingUp() {
		t.openAtLastSnapshot(models.FromCut, moment{at: t.tracking.SnapshotAt})
	}
	switch {
	case t.turn == nil:
		t.setApart(end)
	case t.run.Status == models.Lost:
		// Days may have passed, so what is on disk now cannot be laid at the agent's door.
		t.caveat(t.turn, "The run was lost during this turn. Changes after its last snapshot are listed apart.")
		t.closeAtLastSnapshot(models.TurnInterrupted, end)
		t.setApart(t.now())
	case t.turn.Origin == models.FromCut:
		t.close(models.TurnClosed, end)
	default:
		t.close(models.TurnInterrupted, end)
	}
}

// caveat notes, once, a reason to read a turn's card with care.
func (t *tracker) caveat(turn *models.Turn, text string) {
	if !slices.Contains(turn.Caveats, text) {
		turn.Caveats = append(turn.Caveats, text)
		t.touch(turn)
	}
}
