package review

import (
	"context"

	"viewport/models"
	"viewport/runner/feed"
)

// EndSetup sets apart what a worktree's set-up changed, so that the run's first turn starts after it. Only the first call counts.
func (r *Review) EndSetup(ctx context.Context, runID string) error {
	return r.onTracker(ctx, runID, func(t *tracker) error {
		if !t.run.SettingUp() {
			return nil
		}
		now := t.now()
		if t.turn != nil {
			t.close(models.TurnClosed, now)
		}
		if t.mayLackHooks() {
			t.open(models.FromCut, now)
		} else {
			t.setApart(now)
		}
		t.run.Worktree.Ready = true
		t.unsaved.writes = append(t.unsaved.writes, func(tx *models.DB) error { return tx.UpdateRun(runID, *t.run, "Worktree") })
		t.unsaved.after = append(t.unsaved.after, func() { t.feed.Publish(feed.Run, runID) })
		return nil
	})
}
