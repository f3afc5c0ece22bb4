package review

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/workspace"
)

// capture is a snapshot, and how it differs from an earlier one.
type capture struct {
	from     []byte // the earlier snapshot, or nil for none
	encoded  []byte // nil if the snapshot failed
	snapshot workspace.Snapshot
	diff     workspace.Diff
	moved    bool // HEAD moved between the two
	began    time.Time
	err      error
}

// refresher keeps an open turn's card current with snapshots in the background, one at a time.
type refresher struct {
	wanted, running bool
	took            time.Duration
}

// capture takes a snapshot. It reads none of the tracker's state, so it may run in the background.
func (t *tracker) capture(from []byte) capture {
	c := capture{from: from, began: models.Now()}
	if c.snapshot, c.err = t.workspace.Snapshot(t.ctx); c.err != nil {
		return c
	}
	if c.encoded, c.err = json.Marshal(c.snapshot); c.err != nil || from == nil {
		return c
	}
	var start workspace.Snapshot
	if c.err = json.Unmarshal(from, &start); c.err == nil {
		c.moved = start.Head != c.snapshot.Head
		c.diff, c.err = t.workspace.Diff(t.ctx, t.runID, start, c.snapshot)
	}
	return c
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
	captured := t.capture(turn.StartSnapshot)
	t.apply(turn, captured)
	t.remember(captured)
	return captured
}

func (t *tracker) startRefresh() {
	if !t.refresh.wanted || t.refresh.running || t.turn == nil {
		return
	}
	t.refresh.wanted, t.refresh.running = false, true
	from := t.turn.StartSnapshot
	t.background.Go(func() {
		runner.Contain("snapshot", t.runID, func() error {
			select {
			case t.captures <- t.capture(from):
			case <-t.ctx.Done():
			}
			return nil
		})
	})
}

// finishRefresh applies a background capture, unless it has been overtaken.
func (t *tracker) finishRefresh(c capture) {
	t.refresh.running, t.refresh.took = false, time.Since(c.began)
	if t.turn == nil || c.began.Before(t.tracking.SnapshotAt) {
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
	var start workspace.Snapshot
	var amended []byte
	err := json.Unmarshal(t.turn.StartSnapshot, &start)
	if err == nil {
		start, err = t.workspace.Track(t.ctx, start, paths...)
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
