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
		text, _ := r.Lines(ctx, id)
		if err := ctx.Err(); err != nil {
			yield(nil, err)
			return
		}
		for line := after + 1; ; {
			block, err := text.BlockAt(line)
			if models.NotFound.Is(err) || !yield(block, err) || err != nil {
				return
			}
			line = block.Last() + 1
		}
	}
}

// Lines opens a run's readable text for reading at any place. It lets the screen of an active run reach the present,
// and reports false if ctx ended first; the text then goes as far as the screen has come.
func (r *Runner) Lines(ctx context.Context, id string) (text *record.Text, current bool) {
	text = &record.Text{DB: r.DB, RunID: id}
	live := r.findLive(id)
	if live == nil {
		return text, true
	}
	err := live.follower.catchUp(ctx, live.log.Last())
	live.follower.withLock(func() { text.Unstored = live.follower.unstoredLocked() })
	return text, err == nil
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
