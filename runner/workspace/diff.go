package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Omission is a path about which a diff cannot say what changed.
type Omission struct{ Path, Reason string }

// Diff is what changed between two snapshots.
type Diff struct {
	Changes      []Change   // ordered by path
	Omitted      []Omission // the first 100
	OmittedCount int
}

// Diff compares two snapshots. It keeps them, and its own copy of both sides of each change,
// until owner is forgotten; the changes then need neither the workspace nor its repository.
func (w *Workspace) Diff(ctx context.Context, owner string, from, to Snapshot) (Diff, error) {
	defer w.vault.use()()
	before, errFrom := from.root()
	after, errTo := to.root()
	if err := errors.Join(errFrom, errTo); err != nil {
		return Diff{}, fmt.Errorf("compare snapshots: %w", err)
	}
	c := comparison{Workspace: w, folders: map[string]Folder{}}
	if err := c.compare("", before, after); err != nil {
		return Diff{}, fmt.Errorf("compare snapshots: %w", err)
	}
	if err := w.vault.claim(owner, from, to); err != nil {
		return Diff{}, fmt.Errorf("keep snapshots: %w", err)
	}
	if err := w.vault.copyBorrowed(ctx, c.diff.Changes); err != nil {
		return Diff{}, fmt.Errorf("keep changed files: %w", err)
	}
	var err error
	c.diff.Changes, err = w.vault.describe(ctx, c.diff.Changes, c.folders)
	return c.diff, err
}

func (v *vault) claim(owner string, from, to Snapshot) error {
	if err := v.create(); err != nil {
		return err
	}
	// A lease also holds the snapshot as it was before Track amended it.
	leasedFrom, errFrom := v.list(leaseFile(from.Lease))
	leasedTo, errTo := v.list(leaseFile(to.Lease))
	ids := slices.Concat([]string{from.ID, to.ID}, leasedFrom, leasedTo)
	if err := errors.Join(errFrom, errTo, v.addToList(filepath.Join(ownersDir, fileName(owner)), ids...)); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(v.path(leaseFile(from.Lease))), os.RemoveAll(v.path(leaseFile(to.Lease))))
}

// comparison descends two snapshots together, only where they differ or have gaps.
type comparison struct {
	*Workspace
	diff    Diff
	folders map[string]Folder
}

func (c *comparison) omit(path, reason string) {
	if c.diff.OmittedCount++; c.diff.OmittedCount <= maxOmissions {
		c.diff.Omitted = append(c.diff.Omitted, Omission{path, reason})
	}
}

func (c *comparison) compare(path string, a, b entry) error {
	if a == b && !a.gaps {
		return nil
	}
	if reason := c.omissionReason(a.kind, b.kind); reason != "" {
		c.omit(path, reason)
	}
	if a.kind.isGap() || b.kind.isGap() || a.kind.isIgnored() || b.kind.isIgnored() {
		return nil
	}
	if before, after := sideOf(a), sideOf(b); before != after {
		c.diff.Changes = append(c.diff.Changes, Change{Path: path, Old: before, New: after, Note: c.unreadNote(a.kind, b.kind)})
	}
	switch {
	case a.kind.hasNames() && b.kind.hasNames():
	case a.kind.hasNames():
		c.folders[path] = Folder{Path: path, Perm: uint32(a.perm)}
	case b.kind.hasNames():
		c.folders[path] = Folder{Path: path, Perm: uint32(b.perm), Made: true}
	default:
		return nil
	}
	return c.compareInside(path, a, b)
}

func (c *comparison) compareInside(path string, a, b entry) error {
	before, errBefore := c.vault.entries(a)
	after, errAfter := c.vault.entries(b)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return err
	}
	names := make([]string, 0, len(before)+len(after))
	for _, e := range slices.Concat(before, after) {
		names = append(names, e.name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := c.compare(join(path, name), before.child(a, name), after.child(b, name)); err != nil {
			return err
		}
	}
	return nil
}

// omissionReason is empty where nothing is hidden, or only what the user chose to ignore.
func (w *Workspace) omissionReason(a, b kind) string {
	switch {
	case a == kindLargeFolder || b == kindLargeFolder:
		return fmt.Sprintf("holds more than %d files, or more than %d MiB that git does not track",
			w.limits.folderFiles, w.limits.folderUntrackedBytes/mib)
	case a.isGap() || b.isGap():
		return "could not be read"
	case (a == kindIgnoredFile || a == kindIgnoredFolder) && b == kindAbsent:
		return "was removed; it was ignored, so its content was not recorded"
	case a.isIgnored() && (b.isLeaf() || b == kindFolder):
		return "was ignored at the start, so its earlier content is unknown"
	case (a.isLeaf() || a == kindFolder) && b.isIgnored():
		return "is now ignored, so its present content is unknown"
	}
	return ""
}

func (w *Workspace) unreadNote(a, b kind) string {
	switch {
	case a == kindLargeFile || b == kindLargeFile:
		return fmt.Sprintf("larger than %d MiB", w.limits.fileBytes/mib)
	case a == kindUnreadableFile || b == kindUnreadableFile:
		return "could not be read"
	}
	return ""
}
