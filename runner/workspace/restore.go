package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// Direction says which side of its changes Restore puts on disk.
type Direction int

// The directions of Restore.
const (
	Undo Direction = iota
	Redo
)

// ConflictError lists paths that are not as a restore expects them. Nothing was written.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string { return "changed since: " + namePaths(e.Paths) }

// UnknownContentError lists paths of which one side was never recorded. Nothing was written.
type UnknownContentError struct{ Paths []string }

func (e *UnknownContentError) Error() string {
	return "cannot be restored, because the content was not recorded: " + namePaths(e.Paths)
}

func namePaths(paths []string) string {
	const shown = 10
	var names []string
	for _, p := range paths[:min(len(paths), shown)] {
		names = append(names, fmt.Sprintf("%q", p))
	}
	if len(paths) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-shown))
	}
	return strings.Join(names, ", ")
}

// Restore undoes or redoes changes, all of them or none. It refuses with a *ConflictError or
// an *UnknownContentError. If the process dies half-way, Store.Recover settles the matter
// and reports it under journalKey.
func (w *Workspace) Restore(ctx context.Context, changes []Change, dir Direction, journalKey string) error {
	return w.RestoreAndRecord(ctx, changes, dir, journalKey, func() error { return nil })
}

// RestoreAndRecord is Restore for a caller with its own record to keep in step. It calls
// record once the files are written and before the journal is dropped, so that no crash
// falls between the two. If record fails, the files are put back. It must not call into w.
func (w *Workspace) RestoreAndRecord(ctx context.Context, changes []Change, dir Direction, journalKey string, record func() error) error {
	if err := w.busy.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.busy.Release(1)
	defer w.vault.use()()
	p, err := w.plan(changes, dir)
	if err != nil {
		return err
	}
	p.Key = journalKey
	if err := w.vault.writeJournal(p); err != nil {
		return fmt.Errorf("write the undo journal: %w", err)
	}
	if err = w.carryOut(p); err == nil {
		err = record()
	}
	if err != nil {
		if backErr := w.takeBack(p); backErr != nil {
			return fmt.Errorf("%w; some files could not be put back, which the next start will try again: %w", err, backErr)
		}
	}
	return errors.Join(err, w.vault.dropJournal(p))
}

// plan is a restore, as its journal holds it.
type plan struct {
	Root, Key string
	Steps     []step
	Folders   []Folder // to be made, or else removed if they end up empty
}

// step takes one path from one side to the other.
type step struct {
	Path     string
	From, To Side
}

func (p plan) reversed() plan {
	back := plan{Root: p.Root, Key: p.Key}
	for _, s := range p.Steps {
		back.Steps = append(back.Steps, step{s.Path, s.To, s.From})
	}
	for _, f := range p.Folders {
		back.Folders = append(back.Folders, Folder{f.Path, !f.Made, f.Perm})
	}
	return back
}

// plan checks everything that can be checked before the first write.
func (w *Workspace) plan(changes []Change, dir Direction) (plan, error) {
	p := plan{Root: w.root}
	var unknown []string
	seen := map[string]bool{}
	for _, change := range changes {
		if !change.Restorable() {
			unknown = append(unknown, change.Path)
		}
		for _, c := range change.perPath() {
			if !validPath(c.Path) || seen[c.Path] {
				return p, fmt.Errorf("cannot restore %q: it is listed twice, or is no path in the workspace", c.Path)
			}
			seen[c.Path] = true
			p.Steps = append(p.Steps, step{c.Path, c.Old, c.New})
		}
		p.Folders = append(p.Folders, change.Folders...)
	}
	if len(unknown) > 0 {
		return p, &UnknownContentError{unknown}
	}
	slices.SortFunc(p.Folders, func(a, b Folder) int { return strings.Compare(a.Path, b.Path) })
	p.Folders = slices.Compact(p.Folders)
	if dir == Undo {
		p = p.reversed()
	}
	if conflicts := w.check(p.Steps); len(conflicts) > 0 {
		return p, &ConflictError{conflicts}
	}
	// Both sides, because the one being replaced is all that a redo or a rollback will have.
	for _, s := range p.Steps {
		for _, side := range []Side{s.From, s.To} {
			if _, err := w.vault.blob(side.Blob); side.exists() && err != nil {
				return p, fmt.Errorf("cannot restore %q: %w", s.Path, err)
			}
		}
	}
	return p, nil
}

// check returns the paths that are not ready for their step. Where the user has since set
// permission bits that the change did not touch, it has the step keep them.
func (w *Workspace) check(steps []step) (conflicts []string) {
	removed := map[string]bool{}
	for _, s := range steps {
		removed[s.Path] = !s.To.exists()
	}
	for i, s := range steps {
		now, ok := w.sideOnDisk(s.Path, s.From, s.To)
		if !ok || !now.is(s.From, s.To) || !s.From.exists() && !w.hasRoom(s.Path, removed) {
			conflicts = append(conflicts, s.Path)
			continue
		}
		if s.From.Perm == s.To.Perm && s.From.Mode == s.To.Mode {
			steps[i].To.Perm = now.Perm
		}
		steps[i].From.Perm = now.Perm
	}
	slices.Sort(conflicts)
	return conflicts
}

// hasRoom reports whether a file can be made at path once the removed paths are gone.
func (w *Workspace) hasRoom(path string, removed map[string]bool) bool {
	if blocker := w.blockedBy(path); blocker != "" {
		return removed[blocker]
	}
	err := filepath.WalkDir(w.abs(path), func(p string, d fs.DirEntry, err error) error {
		if inside, _ := w.relative(p); err == nil && !d.IsDir() && !removed[inside] {
			return fs.ErrExist
		}
		return err
	})
	return err == nil || errors.Is(err, fs.ErrNotExist)
}
