package search

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/feed"
	"viewport/runner/record"
	"viewport/runner/review"
)

const (
	// indexGap merges the changes of a busy turn into one pass.
	indexGap = 500 * time.Millisecond
	// filesAtOnce bounds the size of a patch, and the time for which the database's writer is held.
	filesAtOnce = 50
)

// Index searches a Runner's runs, and keeps their turns searchable. Transcripts and notes are indexed as they are stored.
type Index struct {
	db      *models.DB
	runner  *runner.Runner
	review  *review.Review
	cancel  context.CancelFunc
	stopped chan struct{}
}

// New starts indexing turns, beginning with any that an earlier server left. The caller must Close the index.
func New(runs *runner.Runner, turns *review.Review) *Index {
	ctx, cancel := context.WithCancel(context.Background())
	x := &Index{db: runs.DB, runner: runs, review: turns, cancel: cancel, stopped: make(chan struct{})}
	go x.follow(ctx, runs.Feed.Listen(feed.Topic{Kind: feed.Turn}))
	return x
}

// Close stops indexing.
func (x *Index) Close() {
	x.cancel()
	<-x.stopped
}

// Prepare makes the command of a new run searchable.
func (x *Index) Prepare(run *models.Run) error {
	var lines record.Block
	lines.AddText(1, run.Command)
	return x.db.AddSearchEntries(lines.Entry(models.SearchEntry{RunSeq: run.Seq, Kind: models.CommandText}))
}

func (x *Index) follow(ctx context.Context, changes *feed.Listener) {
	defer close(x.stopped)
	defer changes.Close()
	for changed := []feed.Topic{{}}; ctx.Err() == nil; changed = changes.Take() {
		for _, run := range changed {
			runner.Contain("index", run.ID, func() error { return x.indexRun(ctx, run.ID) })
		}
		select {
		case <-time.After(indexGap):
		case <-ctx.Done():
		}
		select {
		case <-changes.C:
		case <-ctx.Done():
		}
	}
}

// indexRun indexes the turns of a run, or of all. A turn that fails is tried again at its run's next change, or the next start.
func (x *Index) indexRun(ctx context.Context, runID string) error {
	ids, failures := x.db.UnindexedTurns(runID)
	for _, id := range ids {
		if err := x.indexTurn(ctx, id); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			if _, gone := x.db.Turn(id); !models.NotFound.Is(gone) {
				failures = errors.Join(failures, fmt.Errorf("turn %d: %w", id, err))
			}
		}
	}
	return failures
}

// indexTurn adds the entries that a turn lacks, and drops those of text that it no longer has.
func (x *Index) indexTurn(ctx context.Context, id int64) error {
	turn, err := x.db.Turn(id)
	if err != nil {
		return err
	}
	run, err := x.db.Run(turn.RunID)
	if err != nil {
		return err
	}
	stored, err := x.db.TurnEntries(id)
	if err != nil {
		return err
	}
	outdated := map[string]int64{}
	for _, entry := range stored {
		outdated[entry.Key] = entry.ID
	}
	has := func(key string) bool {
		defer delete(outdated, key)
		return outdated[key] != 0
	}
	for _, words := range wordsOf(turn) {
		if key := fmt.Sprintf("%s %x", words.kind, sha256.Sum224(words.Text)); !words.Empty() && !has(key) {
			if err := x.db.AddSearchEntries(words.Entry(models.SearchEntry{RunSeq: run.Seq, TurnID: &id, Kind: words.kind, Key: key})); err != nil {
				return err
			}
		}
	}
	lacking := slices.DeleteFunc(turn.Files, func(file models.TurnFile) bool { return has(file.Digest) })
	for files := range slices.Chunk(lacking, filesAtOnce) {
		if err := x.indexDiffs(ctx, run, turn, files); err != nil {
			return err
		}
	}
	for _, entry := range outdated {
		if err := x.db.DeleteSearchEntry(entry); err != nil {
			return err
		}
	}
	if turn.State == models.TurnOpen {
		return nil
	}
	return x.db.MarkIndexed(id)
}

type words struct {
	kind models.TextKind
	record.Block
}

func wordsOf(turn *models.Turn) []*words {
	prompt, commands, reply := &words{kind: models.PromptText}, &words{kind: models.CommandText}, &words{kind: models.ReplyText}
	prompt.AddText(turn.StartEvent, turn.Prompt)
	for _, call := range turn.Calls {
		commands.AddText(call.EventID, string(call.Command))
	}
	reply.AddText(cmp.Or(turn.EndEvent, turn.StartEvent), turn.Message)
	return []*words{prompt, commands, reply}
}

// indexDiffs indexes the paths of some of a turn's files, and their added and removed lines.
func (x *Index) indexDiffs(ctx context.Context, run *models.Run, turn *models.Turn, files []models.TurnFile) error {
	textual := slices.DeleteFunc(slices.Clone(files), func(file models.TurnFile) bool { return file.Binary || file.Note != "" })
	patch, err := x.review.Patch(ctx, &models.Turn{Workspace: turn.Workspace, Files: textual})
	if err != nil {
		return err
	}
	parsed, _, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil {
		return err
	}
	hunks := map[string][]*gitdiff.TextFragment{}
	for _, part := range parsed {
		path := cmp.Or(part.NewName, part.OldName)
		hunks[path] = append(hunks[path], part.TextFragments...)
	}
	event := cmp.Or(turn.StartEvent, turn.EndEvent, 1)
	entries := make([]*models.SearchEntry, len(files))
	for i, file := range files {
		var lines record.Block
		lines.AddText(event, file.Path)
		for _, hunk := range hunks[file.Path] {
			for _, line := range hunk.Lines {
				if line.Op != gitdiff.OpContext {
					lines.AddText(event, line.String())
				}
			}
		}
		entries[i] = lines.Entry(models.SearchEntry{RunSeq: run.Seq, TurnID: &turn.ID, Kind: models.DiffText, Key: file.Digest, Path: file.Path})
	}
	return x.db.AddSearchEntries(entries...)
}
