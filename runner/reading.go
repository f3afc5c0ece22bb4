package runner

import (
	"context"
	"iter"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/record"
)

// Text yields a run's readable text in blocks, from the one that holds the line after the given one.
// For an active run it first lets the screen reach the present; the last lines may still change.
func (r *Runner) Text(ctx context.Context, id string, after int64) iter.Seq2[*record.Block, error] {
	return func(yield func(*record.Block, error) bool) {
		var unstored []*record.Block
		if live := r.findLive(id); live != nil {
			if err := live.follower.catchUp(ctx, live.log.Last()); err != nil {
				yield(nil, err)
				return
			}
			live.follower.withLock(func() { unstored = live.follower.unstoredLocked() })
		}
		for len(unstored) == 0 || after+1 < unstored[0].First {
			stored, err := r.DB.LineBlockAfter(id, after)
			if models.NotFound.Is(err) {
				break
			}
			var block *record.Block
			if err == nil {
				block, err = record.UnpackBlock(stored)
			}
			if !yield(block, err) || err != nil {
				return
			}
			after = block.Last()
		}
		for _, block := range unstored {
			if block.Last() > after && !yield(block, nil) {
				return
			}
		}
	}
}

// Screen gives what an active run's terminal shows. It reports false unless that is the very present.
func (r *Runner) Screen(id string) (current agent.Screen, ok bool) {
	live := r.findLive(id)
	if live == nil || !live.active() {
		return current, false
	}
	f := live.follower
	<-f.ready
	f.withLock(func() {
		view := f.screen.View()
		current = agent.Screen{Title: view.Title, Status: view.Status, Rows: view.Rows, BracketedPaste: view.BracketedPaste,
			CursorRow: view.CursorRow, CursorCol: view.CursorCol}
		ok = f.at.ID == live.log.Last()
	})
	return current, ok
}
