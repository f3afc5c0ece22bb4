package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"viewport/models"
	"viewport/runner/diff"
	"viewport/runner/feed"
	"viewport/runner/workspace"
)

// Patch gives a turn's changes as `git apply` takes them.
func (r *Review) Patch(ctx context.Context, turn *models.Turn) ([]byte, error) {
	if turn.Unavailable != "" {
		return nil, models.Conflict.Errorf("unavailable", "This turn's changes are not known: %s", turn.Unavailable)
	}
	return r.PatchOf(ctx, turn.Workspace, turn.Files)
}

// PatchOf gives the changes to some files of a workspace as `git apply` takes them.
func (r *Review) PatchOf(ctx context.Context, root string, files []models.TurnFile) ([]byte, error) {
	return r.store.Workspace(root).Patch(ctx, Changes(files...), workspace.PatchOptions{Context: diff.Context, Binary: true})
}

// Content gives one side of a file. That of an absent file is empty.
func (r *Review) Content(ctx context.Context, root string, side models.Side) ([]byte, error) {
	if side.Blob == "" {
		return nil, nil
	}
	content, err := r.store.Workspace(root).Blob(ctx, side.Blob)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, models.NotFound.Errorf("not_kept", "This file's content is missing from the data folder.")
	}
	return content, err
}

// Diff aligns the two sides of a file. It gives nil for a file that is binary, or has a side that is not known.
func (r *Review) Diff(ctx context.Context, root string, file *models.TurnFile) (*diff.File, error) {
	if file.Binary || file.Old.Unknown || file.New.Unknown {
		return nil, nil
	}
	before, err := r.Content(ctx, root, file.Old)
	if err != nil {
		return nil, err
	}
	after, err := r.Content(ctx, root, file.New)
	if err != nil {
		return nil, err
	}
	var hunks []*gitdiff.TextFragment
	if len(before) > 0 && len(after) > 0 {
		if hunks, err = r.hunks(ctx, root, file); err != nil {
			return nil, err
		}
	}
	return diff.New(cmp.Or(string(file.OldPath), file.Path), file.Path, before, after, hunks), nil
}

func (r *Review) hunks(ctx context.Context, root string, file *models.TurnFile) ([]*gitdiff.TextFragment, error) {
	patch, err := r.store.Workspace(root).Patch(ctx, Changes(*file), workspace.PatchOptions{Context: diff.Context})
	if err != nil {
		return nil, err
	}
	parsed, _, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil {
		return nil, fmt.Errorf("parse the diff of %q: %w", file.Path, err)
	}
	// A file that became a link, or the reverse, comes as a deletion and an addition, with no line in common.
	if len(parsed) != 1 {
		return nil, nil
	}
	return parsed[0].TextFragments, nil
}

// MarkViewed marks a file of a turn as read, or takes the mark off. The digest is the file's as it was shown.
func (r *Review) MarkViewed(turnID int64, key, digest string, viewed bool) error {
	turn, file, err := r.db.TurnFile(turnID, key)
	if err != nil {
		return err
	}
	if viewed && digest != file.Digest {
		return models.Conflict.Errorf("stale", "This file has changed since it was shown. Read it again before you mark it.")
	}
	if err := r.db.SetViewed(models.ViewedMark{TurnID: turnID, Key: key, Digest: digest}, viewed); err != nil {
		return err
	}
	r.feed.Publish(feed.Turn, turn.RunID)
	return nil
}
