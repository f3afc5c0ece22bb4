package review

import (
	"bytes"
	"context"
	"fmt"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"viewport/models"
	"viewport/runner/workspace"
)

const contextLines = 3

// Patch gives a turn's changes as `git apply` takes them.
func (r *Review) Patch(ctx context.Context, turn *models.Turn) ([]byte, error) {
	if turn.Unavailable != "" {
		return nil, models.Conflict.Errorf("unavailable", "This turn's changes are not known: %s", turn.Unavailable)
	}
	options := workspace.PatchOptions{Context: contextLines, Binary: true}
	return r.store.Workspace(turn.Workspace).Patch(ctx, Changes(turn.Files...), options)
}

// Hunks gives the changed parts of one file of a turn.
func (r *Review) Hunks(ctx context.Context, turn *models.Turn, file *models.TurnFile) ([]*gitdiff.TextFragment, error) {
	patch, err := r.store.Workspace(turn.Workspace).Patch(ctx, Changes(*file), workspace.PatchOptions{Context: contextLines})
	if err != nil {
		return nil, err
	}
	parsed, _, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil {
		return nil, fmt.Errorf("parse the diff of %q: %w", file.Path, err)
	}
	// A file that became a link, or the reverse, is a deletion and an addition.
	var hunks []*gitdiff.TextFragment
	for _, part := range parsed {
		hunks = append(hunks, part.TextFragments...)
	}
	return hunks, nil
}
