package review

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/workspace"
)

// mark is a snapshot as it is stored.
type mark struct {
	workspace.Snapshot
	Restore int64 // the newest undo or redo that it shows
}

// capture is a snapshot, and how it differs from an earlier one.
type capture struct {
	from     []byte // the earlier snapshot, or nil for none
	encoded  []byte // nil if the snapshot failed
	snapshot mark
	diff     workspace.Diff
	restored bool // an undo or redo came between the two, and is left out of diff
	orphaned bool // but not one whose run has been deleted, which is not known any more
	moved    bool // HEAD moved between the two
	began    time.Time
	err      error
}

// refresher keeps an open turn's card current with snapshots in the background, one at a time.
type refresher struct {
	wanted, running bool
	took            time.Duration
	abandon         context.CancelFunc // set while the running one is still wanted
}

// release ends the background snapshot, and reports whether it was still wanted.
func (r *refresher) release() (wanted bool) {
	if wanted = r.abandon != nil; wanted {
		r.abandon()
		r.abandon = nil
	}
	return wanted
}

// capture takes a snapshot. It reads none of the tracker's state, so it may run in the background.
func (t *tracker) capture(ctx context.Context, root string, from []byte) capture {
	c := capture{from: from, began: models.Now()}
	if c.snapshot, c.err = t.mark(ctx, root); c.err != nil {
		return c
	}
	if c.encoded, c.err = json.Marshal(c.snapshot); c.err != nil || from == nil {
		return c
	}
	var start mark
	if c.err = json.Unmarshal(from, &start); c.err != nil {
		return c
	}
	c.moved, c.restored = start.Head != c.snapshot.Head, start.Restore < c.snapshot.Restore
	if c.diff, c.err = t.workspace.Diff(t.ctx, t.runID, start.Snapshot, c.snapshot.Snapshot); c.err == nil && c.restored {
		var restores []models.Restore
		if restores, c.err = t.db.Restores(root, start.Restore, c.snapshot.Restore); c.err == nil {
			known := slices.DeleteFunc(restores, func(restore models.Restore) bool { return restore.TurnID == 0 })
			c.orphaned = len(known) < len(restores)
			c.diff.Changes, c.err = t.withoutRestores(c.diff.Changes, known)
		}
	}
	return c
}

// mark takes a snapshot, again if a restore came so close that it is not known which was first.
func (t *tracker) mark(ctx context.Context, root string) (m mark, err error) {
	for taken := false; ; taken = true {
		newest, err := t.db.NewestRestore(root)
		if err != nil || taken && newest == m.Restore {
			return m, err
		}
		m.Restore = newest
		if m.Snapshot, err = t.workspace.Snapshot(ctx); err != nil {
			return m, err
		}
	}
}

// withoutRestores takes what people undid and redid out of changes, by starting from the state that they left.
func (t *tracker) withoutRestores(changes []workspace.Change, restores []models.Restore) ([]workspace.Change, error) {
	var steps [][]workspace.Change
	for _, restore := range slices.Backward(restores) {
		turn, err := t.db.Turn(restore.TurnID)
		if err == nil && turn.RunID != t.runID {
			err = t.keepContent(turn)
		}
		if err != nil {
			return nil, err
		}
		step := Changes(filesByKey(turn, restore.Keys)...)
		if restore.Redo {
			reverse(step)
		}
		steps = append(steps, step)
	}
	return t.workspace.Compose(t.ctx, append(steps, changes)...)
}

// keepContent makes the files of another run's turn outlast that run, since this run's changes may start from them.
func (t *tracker) keepContent(turn *models.Turn) error {
	var start, end workspace.Snapshot
	err := errors.Join(json.Unmarshal(turn.StartSnapshot, &start), json.Unmarshal(turn.EndSnapshot, &end))
	if err == nil {
		_, err = t.workspace.Diff(t.ctx, t.runID, start, end)
	}
	return err
}

// reverse swaps the sides of changes, for Compose, which works out their kinds and counts afresh.
func reverse(changes []workspace.Change) {
	for i := range changes {
		c := &changes[i]
		c.Old, c.New = c.New, c.Old
		if c.OldPath != "" {
			c.Path, c.OldPath = c.OldPath, c.Path
		}
		for j := range c.Folders {
			c.Folders[j].Made = !c.Folders[j].Made
		}
	}
}

func (c capture) failure() models.Optional {
	if c.err == nil {
		return ""
	}
	return models.Optional(c.err.Error())
}

// remember makes a capture the run's newest snapshot.
func (t *tracker) remember(c capture) {
	if c.encoded != nil || t.tracking.SnapshotAt.IsZero() {
		t.tracking.Snapshot, t.tracking.SnapshotAt = c.encoded, c.began
	}
}

// update brings a turn's files up to the present.
func (t *tracker) update(turn *models.Turn) capture {
	t.refresh.release() // or this snapshot would queue behind one that it overtakes
	captured := t.capture(t.ctx, turn.Workspace, turn.StartSnapshot)
	t.apply(turn, captured)
	t.remember(captured)
	return captured
}

func (t *tracker) startRefresh() {
	if !t.refresh.wanted || t.refresh.running || t.turn == nil {
		return
	}
	t.refresh.wanted, t.refresh.running = false, true
	root, from := t.turn.Workspace, t.turn.StartSnapshot
	ctx, abandon := context.WithCancel(t.ctx)
	t.refresh.abandon = abandon
	t.background.Go(func() {
		runner.Contain("snapshot", t.runID, func() error {
			select {
			case t.captures <- t.capture(ctx, root, from):
			case <-t.ctx.Done():
			}
			return nil
		})
	})
}

// finishRefresh applies a background capture, unless it has been overtaken.
func (t *tracker) finishRefresh(c capture) {
	t.refresh.running, t.refresh.took = false, time.Since(c.began)
	if wanted := t.refresh.release(); !wanted || t.turn == nil || c.began.Before(t.tracking.SnapshotAt) {
		return
	}
	if !bytes.Equal(c.from, t.turn.StartSnapshot) {
		t.refresh.wanted = true
		return
	}
	t.apply(t.turn, c)
	t.remember(c)
}

// trackIgnored adds to the turn's start the ignored files that a tool is about to edit, so that the card lists them.
func (t *tracker) trackIgnored(files []models.CallFile) {
	if len(files) == 0 || t.turn.StartSnapshot == nil {
		return
	}
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	var start mark
	var amended []byte
	err := json.Unmarshal(t.turn.StartSnapshot, &start)
	if err == nil {
		start.Snapshot, err = t.workspace.Track(t.ctx, start.Snapshot, paths...)
	}
	if err == nil {
		amended, err = json.Marshal(start)
	}
	if err != nil {
		slog.Warn("ignored files were not tracked", "run", t.runID, "error", err)
		t.caveat(t.turn, "Ignored files that the agent edited may be missing here: "+err.Error())
		return
	}
	t.turn.StartSnapshot = amended
}
