package usage

import (
	"slices"
	"time"

	"viewport/models"
	"viewport/runner/agent"
)

// turnStart says from when on calls belong to a turn. Turns are numbered from 1 without a gap.
type turnStart struct {
	own, subagents time.Time
	completedAt    *time.Time
}

// readTurns catches up with the review's turns, which can be stored before or after their first calls.
func (f *follower) readTurns() error {
	turns, err := f.db.TurnHeads(f.runID, len(f.turns), -1)
	if err != nil {
		return err
	}
	for _, turn := range turns {
		if turn.Number > len(f.turns) {
			f.turns = append(f.turns, f.startOf(turn))
		}
		f.turns[len(f.turns)-1].completedAt = turn.CompletedAt
	}
	progress := &f.account.Progress
	if progress.Turn >= len(f.turns) {
		return nil
	}
	return f.commit(func(tx *models.DB) (err error) {
		for ; progress.Turn < len(f.turns) && err == nil; progress.Turn++ {
			start := f.turns[progress.Turn]
			err = tx.MoveCalls(f.runID, progress.Turn+1, start.own, start.subagents)
		}
		return err
	})
}

// startOf: a turn that no prompt announced is opened by its first tool call, and so after the model call that asked for that.
func (f *follower) startOf(turn models.Turn) turnStart {
	start := turnStart{own: turn.StartedAt, subagents: turn.StartedAt}
	reports, _ := f.db.HookReports(f.runID, turn.StartEvent-1, 1) // without it the turn's own time holds
	if turn.Origin == models.FromCut || len(reports) == 0 || f.parse(reports[0]).Kind == agent.Prompt {
		return start
	}
	if len(f.turns) == 0 {
		start.own = f.run.StartedAt
	} else if end := f.turns[len(f.turns)-1].completedAt; end != nil {
		start.own = *end
	}
	return start
}

// turnAt gives the number of the turn that a call belongs to.
func (f *follower) turnAt(at time.Time, subagent string) int {
	for i, start := range slices.Backward(f.turns) {
		if !at.Before(start.subagents) || subagent == "" && !at.Before(start.own) {
			return i + 1
		}
	}
	return 0
}

// closeTurns gives up the agent's calls that were still running when their turn ended. A denied call reports no result.
func (f *follower) closeTurns() error {
	closed := len(f.turns)
	if closed > 0 && f.turns[closed-1].completedAt == nil {
		closed--
	}
	if closed == f.closedTurn || f.turns[closed-1].completedAt == nil {
		return nil
	}
	f.closedTurn = closed
	return f.commit(func(tx *models.DB) error {
		return tx.GiveUpToolUses(f.runID, new(""), *f.turns[closed-1].completedAt)
	})
}
