package diffviewer

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"viewport/models"
	"viewport/runner/feed"
)

const (
	maxReplayed = 50
	// A message has the diffs of files up to this size, until their sizes add up to the second.
	maxFileBytes, maxDiffedBytes = 2 << 20, 32 << 20
)

// Snapshot is DiffViewer's TurnSnapshot, with what it takes to decide on the turn in Viewport.
type Snapshot struct {
	SessionID   string          `json:"sessionId"`
	TurnNumber  int             `json:"turnNumber"`
	StartedAt   int64           `json:"startedAt"`
	CompletedAt int64           `json:"completedAt"`
	Task        models.Optional `json:"task"`
	Events      []FileEvent     `json:"events"`

	RunID   string   `json:"runId"`
	RunName string   `json:"runName"`
	TurnID  int64    `json:"turnId"`
	Digest  string   `json:"digest"`
	Caveats []string `json:"caveats,omitempty"`
}

// FileEvent is one file of a Snapshot.
type FileEvent struct {
	Tool        string `json:"tool"`
	Path        string `json:"path"` // as it was reported, or else absolute
	UnifiedDiff string `json:"unifiedDiff"`
	IsNew       bool   `json:"isNew"`

	File   string `json:"file"` // from the workspace root
	Key    string `json:"key"`
	Layer  string `json:"layer"`
	Undone bool   `json:"undone,omitempty"`
}

// Stream follows the turns that end with changes.
type Stream struct {
	*Protocol
	pending bool
	known   map[int64]bool
}

// NewStream makes a stream of the turns that end from now on. With pending, it first gives the
// newest of those that wait for review, and also tells when one no longer does.
func (p *Protocol) NewStream(pending bool) (*Stream, error) {
	ids, err := p.db.UnreviewedTurnIDs()
	if pending {
		ids = ids[:max(0, len(ids)-maxReplayed)]
	}
	s := &Stream{Protocol: p, pending: pending, known: map[int64]bool{}}
	for _, id := range ids {
		s.known[id] = true
	}
	return s, err
}

// Send sends each event, by its name, until ctx ends.
func (s *Stream) Send(ctx context.Context, send func(name string, data any) error) error {
	changes := s.runner.Feed.Listen(feed.Topic{Kind: feed.Turn}, feed.Topic{Kind: feed.Run})
	defer changes.Close()
	for {
		if err := s.catchUp(ctx, send); err != nil {
			return err
		}
		select {
		case <-changes.C:
			changes.Take()
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Stream) catchUp(ctx context.Context, send func(name string, data any) error) error {
	ids, err := s.db.UnreviewedTurnIDs()
	if err != nil {
		return err
	}
	for id := range s.known {
		if _, waits := slices.BinarySearch(ids, id); waits || !s.pending {
			continue
		}
		delete(s.known, id)
		if err := send("turn-settled", map[string]int64{"turnId": id}); err != nil {
			return err
		}
	}
	for _, id := range ids {
		if s.known[id] {
			continue
		}
		s.known[id] = true
		snapshot, err := s.snapshot(ctx, id)
		if err == nil {
			err = send("turn-complete", snapshot)
		}
		if err != nil && !models.NotFound.Is(err) {
			return err
		}
	}
	return nil
}

func (p *Protocol) snapshot(ctx context.Context, turnID int64) (*Snapshot, error) {
	turn, err := p.db.Turn(turnID)
	if err != nil {
		return nil, err
	}
	run, err := p.db.Run(turn.RunID)
	if err != nil {
		return nil, err
	}
	tracking, err := p.db.Tracking(run.ID)
	if err != nil {
		return nil, err
	}
	snapshot := &Snapshot{
		SessionID: cmp.Or(tracking.SessionID, run.ID), TurnNumber: turn.Number, Task: turn.Task,
		StartedAt: turn.StartedAt.UnixMilli(), CompletedAt: turn.CompletedAt.UnixMilli(),
		RunID: run.ID, RunName: run.Name, TurnID: turn.ID, Digest: turn.Digest, Caveats: turn.Caveats,
	}
	diffs, err := p.diffs(ctx, turn)
	if err != nil {
		snapshot.Caveats = append(snapshot.Caveats, "The diffs could not be made: "+err.Error())
	}
	reportedAs := map[string]string{}
	for _, call := range turn.Calls {
		if run.Reported() {
			reportedAs[call.Files[0].Path] = call.Key
		}
	}
	for _, file := range turn.Files {
		event := FileEvent{
			Tool: "edit", Path: cmp.Or(reportedAs[file.Path], filepath.Join(turn.Workspace, file.Path)), UnifiedDiff: diffs[file.Path],
			IsNew: file.Old == models.Side{}, File: file.Path, Key: file.Key, Layer: file.Layer, Undone: file.Undone,
		}
		if file.Source == models.SourceWrite {
			event.Tool = "write"
		}
		snapshot.Events = append(snapshot.Events, event)
	}
	return snapshot, nil
}

// diffs gives the patch of each file of a turn that is text, and not too large, by its path.
func (p *Protocol) diffs(ctx context.Context, turn *models.Turn) (map[string]string, error) {
	var files []models.TurnFile
	var total int64
	for _, file := range turn.Files {
		if size := max(file.Old.Size, file.New.Size); !file.Binary && size <= maxFileBytes && total+size <= maxDiffedBytes {
			files, total = append(files, file), total+size
		}
	}
	patch, err := p.review.PatchOf(ctx, turn.Workspace, files)
	if err != nil {
		return nil, err
	}
	parsed, _, err := gitdiff.Parse(bytes.NewReader(patch))
	diffs := map[string]string{}
	for _, file := range parsed {
		diffs[cmp.Or(file.NewName, file.OldName)] += file.String()
	}
	return diffs, err
}
