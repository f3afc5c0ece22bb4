package review

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"

	"viewport/models"
	"viewport/runner/workspace"
)

// One look at the disk reads no more than this.
const diskCheckFiles, diskCheckBytes = 1000, 16 << 20

// Selection names files of a turn. With neither list it stands for all that can be restored.
type Selection struct {
	Paths  []string `json:"paths" form:"-"`
	Keys   []string `json:"keys" form:"keys"` // these also reach paths that are not UTF-8
	Digest string   `json:"digest" form:"-"`  // the turn's; optional
}

// CheckFields refuses a JSON body with a field that is not known, since a mistyped list would stand for every file.
func (Selection) CheckFields(names []string) error {
	for _, name := range names {
		if !slices.Contains([]string{"paths", "keys", "digest"}, name) {
			return models.Invalid.Errorf("bad_body", `The field %q is not known. List files in "paths", or leave it out to mean all of them.`, name)
		}
	}
	return nil
}

// restoring is all that must be recorded of an undo or a redo. It is the journal's key, so it outlasts a crash.
type restoring struct {
	models.Restore
	By        models.Device
	Rejection *models.Decision // if the undo is part of one
}

// Undo takes back a turn's changes to the selected files: all of them, or none if any has changed since.
func (r *Review) Undo(ctx context.Context, turnID int64, files Selection, by models.Device) (*models.Turn, error) {
	return r.decide(turnID, func(turn *models.Turn) error { return r.restore(ctx, turn, files, restoring{By: by}) })
}

// Redo is the reverse of Undo.
func (r *Review) Redo(ctx context.Context, turnID int64, files Selection, by models.Device) (*models.Turn, error) {
	job := restoring{Restore: models.Restore{Redo: true}, By: by}
	return r.decide(turnID, func(turn *models.Turn) error { return r.restore(ctx, turn, files, job) })
}

func (r *Review) restore(ctx context.Context, turn *models.Turn, selection Selection, job restoring) error {
	direction, done := workspace.Undo, "undone"
	if job.Redo {
		direction, done = workspace.Redo, "redone"
	}
	files, err := selection.of(turn)
	if err != nil {
		return err
	}
	if files = slices.DeleteFunc(files, func(file models.TurnFile) bool { return file.Undone != job.Redo }); len(files) == 0 {
		return models.Conflict.Errorf("conflict", "There is nothing left here that can be %s.", done)
	}
	if at := slices.IndexFunc(files, func(file models.TurnFile) bool { return file.Doubtful }); at >= 0 {
		return models.Conflict.Errorf("unrecorded", "Nothing was %s. DiffViewer's protocol does not tell exactly what %q was before.", done, files[at].Path)
	}
	job.Token, job.Workspace, job.TurnID = rand.Text(), turn.Workspace, turn.ID
	for _, file := range files {
		job.Keys = append(job.Keys, file.Key)
	}
	key, err := json.Marshal(job)
	if err != nil {
		return err
	}
	err = r.store.Workspace(turn.Workspace).RestoreAndRecord(ctx, Changes(files...), direction, string(key), func() error { return r.db.Tx(job.record) })
	if _, ok := errors.AsType[*workspace.ConflictError](err); ok {
		return models.Conflict.Errorf("conflict", "Nothing was %s, because these files have %v. Take their later changes back first, or go file by file.", done, err)
	}
	if _, ok := errors.AsType[*workspace.UnknownContentError](err); ok {
		return models.Conflict.Errorf("unrecorded", "Nothing was %s. These files %v.", done, err)
	}
	if err != nil {
		return models.Conflict.Errorf("not_restored", "The files could not be %s: %v.", done, err)
	}
	return nil
}

func (s Selection) of(turn *models.Turn) ([]models.TurnFile, error) {
	if s.Digest != "" && s.Digest != turn.Digest {
		return nil, models.Conflict.Errorf("stale", "That is not the digest of turn %d. Look at it again before deciding.", turn.Number)
	}
	if s.Paths == nil && s.Keys == nil {
		return slices.DeleteFunc(slices.Clone(turn.Files), func(file models.TurnFile) bool { return !file.Restorable() }), nil
	}
	byPath, known := map[string]string{}, map[string]bool{}
	for _, file := range turn.Files {
		byPath[file.Path], known[file.Key] = file.Key, true
	}
	keys := slices.Clone(s.Keys)
	for _, path := range s.Paths {
		if byPath[path] == "" {
			return nil, models.Invalid.Errorf("bad_path", "Turn %d did not change %q. Give paths as its files list them.", turn.Number, path)
		}
		keys = append(keys, byPath[path])
	}
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return !known[key] }) {
		return nil, models.Invalid.Errorf("bad_path", "Name files of turn %d, or leave the list out to mean all of them.", turn.Number)
	}
	return filesByKey(turn, keys), nil
}

func filesByKey(turn *models.Turn, keys []string) []models.TurnFile {
	keys = slices.Sorted(slices.Values(keys))
	return slices.DeleteFunc(slices.Clone(turn.Files), func(file models.TurnFile) bool {
		_, found := slices.BinarySearch(keys, file.Key)
		return !found
	})
}

// record stores a restore whose files are written, once.
func (job restoring) record(tx *models.DB) error {
	if added, err := tx.AddRestore(&job.Restore); !added {
		return err
	}
	turn, err := tx.Turn(job.TurnID)
	if err != nil {
		return err
	}
	decision := decisionOn(turn, models.ActionUndo, "", job.By)
	if job.Redo {
		decision.Action = models.ActionRedo
	}
	if len(job.Keys) < len(turn.Files) {
		decision.Subject = nameFiles(filesByKey(turn, job.Keys)) + " in " + decision.Subject
	}
	// A rejection stands through undo and redo, and an approval until none of the turn is left.
	review := undecided(turn)
	if turn.Review == models.Rejected || turn.Review == models.Approved && review == models.Pending {
		review = turn.Review
	}
	if err := setReview(tx, turn, review, decision); err != nil || job.Rejection == nil {
		return err
	}
	return setReview(tx, turn, models.Rejected, job.Rejection)
}

// recoverRestores settles any undo or redo that a crash cut short. One that cannot be settled is tried at the next start.
func (r *Review) recoverRestores() error {
	applied, err := r.store.Recover()
	for _, key := range applied {
		var job restoring
		cause := json.Unmarshal([]byte(key), &job)
		if cause == nil {
			cause = r.db.Tx(job.record)
		}
		err = errors.Join(err, cause)
	}
	if err != nil {
		slog.Error("an interrupted undo was not settled", "error", err)
	}
	return nil
}

// CheckDisk sets Disk in the files of turns that await or failed review. It passes over a turn that is too big for what is left of its budget.
func (r *Review) CheckDisk(turns ...models.Turn) {
	files, bytes := diskCheckFiles, int64(diskCheckBytes)
	states := map[workspace.DiskState]models.Disk{
		workspace.AsAfter: models.DiskAfter, workspace.AsBefore: models.DiskBefore, workspace.Other: models.DiskOther,
	}
	for _, turn := range turns {
		var size int64
		for i := range turn.Files {
			if file := &turn.Files[i]; file.Restorable() {
				size += max(file.Old.Size, file.New.Size)
			}
		}
		if turn.State == models.TurnOpen || turn.Review == "" || turn.Review == models.Approved || len(turn.Files) > files || size > bytes {
			continue
		}
		files, bytes = files-len(turn.Files), bytes-size
		for i, state := range r.store.Workspace(turn.Workspace).OnDisk(Changes(turn.Files...)) {
			turn.Files[i].Disk = states[state]
		}
	}
}
