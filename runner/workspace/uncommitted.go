package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const modeSubmodule = 0o160000

// isApprovalToken picks out Commandr's tokens. They stand for decisions about the work, and are no part of it.
func isApprovalToken(dir, name string) bool {
	return dir == ".agents/approvals" && strings.HasSuffix(name, ".approved")
}

// Uncommitted compares a snapshot with the commit that was checked out when it was taken. It runs no
// filter, so a file that git converts counts as changed. It does not look inside submodules, and it
// refuses a snapshot that left a folder out.
func (w *Workspace) Uncommitted(ctx context.Context, snap Snapshot) ([]Change, error) {
	defer w.vault.use()()
	dirs, ok := findGitDirs(w.root)
	if !ok {
		return nil, errors.New("the folder is not a git checkout")
	}
	root, err := snap.root()
	if err != nil {
		return nil, err
	}
	c := commitComparison{Workspace: w}
	if c.committed, err = w.sidesOfCommit(ctx, dirs, snap.Head); err != nil {
		return nil, err
	}
	if err := c.compare("", root); err != nil {
		return nil, err
	}
	for path, side := range c.committed {
		c.changes = append(c.changes, Change{Path: path, Old: side})
	}
	c.changes = slices.DeleteFunc(c.changes, func(c Change) bool { return c.Old.Mode == modeSubmodule })
	if err := w.vault.addToList(lendersFile, filepath.Join(dirs.common, "objects")); err != nil {
		return nil, err
	}
	if err := w.vault.copyBorrowed(ctx, c.changes); err != nil {
		return nil, err
	}
	return w.vault.describe(ctx, c.changes, nil)
}

// sidesOfCommit lists a commit's files by path. A branch with no commit has none.
func (w *Workspace) sidesOfCommit(ctx context.Context, dirs gitDirs, commit string) (map[string]Side, error) {
	sides := map[string]Side{}
	if commit == "" {
		return sides, nil
	}
	if _, err := parseID(commit); err != nil {
		return nil, errors.New("the repository does not use SHA-1")
	}
	out, err := readOnlyGit(dirs.own).output(ctx, "ls-tree", "-r", "-z", "--long", "--full-tree", commit)
	for _, record := range splitNUL(out) {
		facts, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(facts) // mode, type, id, size
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-tree: unexpected answer %q", record)
		}
		mode, _ := strconv.ParseUint(fields[0], 8, 32)
		side := Side{Blob: fields[2], Mode: uint32(mode), Perm: uint32(mode) & 0o777}
		if side.Size, _ = strconv.ParseInt(fields[3], 10, 64); side.Size > w.limits.fileBytes {
			side.Blob, side.Unknown = "", true
		}
		sides[path] = side
	}
	return sides, err
}

// commitComparison walks a snapshot, and strikes what it meets off a commit's files.
type commitComparison struct {
	*Workspace
	committed map[string]Side
	changes   []Change
}

func (c *commitComparison) compare(path string, e entry) error {
	before := c.committed[path]
	switch {
	case before.Mode == modeSubmodule:
		return nil
	case e.kind.isGap():
		return fmt.Errorf("the folder %q %s", path, c.omissionReason(e.kind, e.kind))
	case e.kind.isLeaf():
		delete(c.committed, path)
		after := sideOf(e)
		if before.Mode == after.Mode {
			before.Perm = after.Perm // git records no more of it than the mode
		}
		if before != after {
			c.changes = append(c.changes, Change{Path: path, Old: before, New: after, Note: c.unreadNote(e.kind, e.kind)})
		}
	}
	inside, err := c.vault.entries(e)
	for i := 0; i < len(inside) && err == nil; i++ {
		err = c.compare(join(path, inside[i].name), inside[i])
	}
	return err
}
