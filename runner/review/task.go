package review

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"viewport/models"
	"viewport/runner/arch"
	"viewport/runner/commandr"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/runner/workspace"
)

// followBranch gives a turn that is ending, and its run, the task of the branch that is now checked out.
func (t *tracker) followBranch(turn *models.Turn) {
	end, err := endOf(turn)
	task := models.Optional(commandr.TaskOfBranch(end.Branch))
	if err != nil || task == turn.Task {
		return
	}
	t.unsaved.writes = append(t.unsaved.writes, func(tx *models.DB) (err error) {
		if turn.Task, err = tx.FollowBranch(t.runID, task); err != nil {
			return err
		}
		return tx.SaveTurn(turn)
	})
	t.unsaved.after = append(t.unsaved.after, func() {
		t.run.Task = turn.Task
		t.feed.Publish(feed.Run, t.runID)
	})
}

func endOf(turn *models.Turn) (end workspace.Snapshot, err error) {
	if turn.Unavailable != "" || json.Unmarshal(turn.EndSnapshot, &end) != nil {
		return end, errors.New("no snapshot shows the end of this turn")
	}
	return end, nil
}

func undoneChanges(turn *models.Turn) []workspace.Change {
	return Changes(slices.DeleteFunc(slices.Clone(turn.Files), func(file models.TurnFile) bool { return !file.Undone })...)
}

// Uncommitted gives all that a commit would take from the workspace as a turn left it, less what was undone of that turn.
func (r *Review) Uncommitted(ctx context.Context, turn *models.Turn) ([]models.TurnFile, error) {
	end, err := endOf(turn)
	if err != nil {
		return nil, err
	}
	folder := r.store.Workspace(turn.Workspace)
	changes, err := folder.Uncommitted(ctx, end)
	if undone := undoneChanges(turn); err == nil && len(undone) > 0 {
		reverse(undone)
		changes, err = folder.Compose(ctx, changes, undone)
	}
	layers, _ := arch.LoadLayers(turn.Workspace, config.DecodeJSON) // the turn's card says if they are bad
	files := make([]models.TurnFile, len(changes))
	for i, change := range changes {
		files[i] = fileOf(change)
		files[i].Source, files[i].Layer = models.SourceUnknown, layers.Of(change.Path)
	}
	return files, err
}

// Drift is how a workspace differs from the state that a turn's card shows.
type Drift struct {
	Files     string // names those that differ, if any do
	HeadMoved bool   // another commit or branch is checked out
}

// DriftSince takes a snapshot, and compares it with what a turn left, less what was undone of that turn.
func (r *Review) DriftSince(ctx context.Context, turn *models.Turn) (Drift, error) {
	end, err := endOf(turn)
	if err != nil {
		return Drift{}, err
	}
	folder := r.store.Workspace(turn.Workspace)
	now, err := folder.Snapshot(ctx)
	if err != nil {
		return Drift{}, err
	}
	diff, err := folder.Diff(ctx, turn.RunID, end, now)
	if undone := undoneChanges(turn); err == nil && len(undone) > 0 {
		diff.Changes, err = folder.Compose(ctx, undone, diff.Changes)
	}
	files := make([]models.TurnFile, len(diff.Changes))
	for i, change := range diff.Changes {
		files[i].Path = change.Path
	}
	return Drift{Files: nameFiles(files), HeadMoved: now.Head != end.Head || now.Branch != end.Branch}, err
}
