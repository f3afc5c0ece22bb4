package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// MergeError says why a merge stopped. The user's checkout is as it was.
type MergeError struct {
	Paths []string
	Dirty bool // the paths have uncommitted changes in the checkout; otherwise they conflict
}

func (e *MergeError) Error() string {
	if e.Dirty {
		return "the merge would overwrite uncommitted changes to " + namePaths(e.Paths)
	}
	return "the merge has conflicts in " + namePaths(e.Paths)
}

// Merge merges the worktree's branch into Base, which the user's checkout must be on. It
// refuses with an *UnsavedWorkError until everything is committed, and stops with a *MergeError.
func (t Worktree) Merge(ctx context.Context) error {
	g, branch := checkoutGit(t.Repo), branchRef(t.Branch)
	if err := t.readyToMerge(ctx); err != nil {
		return err
	}
	if err := t.checkOverlap(ctx); err != nil {
		return err
	}
	// A trial in memory. Before version 2.38 git cannot do that, and the merge is aborted instead.
	out, err := g.output(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "HEAD", branch)
	if records := splitNUL(out); exitCode(err) == 1 && len(records) > 1 {
		return &MergeError{Paths: records[1:]}
	}

	err = g.run(ctx, "merge", "--quiet", "--no-edit", "--commit", "--no-squash", "--no-autostash",
		"--message", fmt.Sprintf("Merge branch '%s'", t.Branch), branch)
	ctx = context.WithoutCancel(ctx)
	if err == nil || !g.hasRef(ctx, "MERGE_HEAD") {
		return err
	}
	if conflicts, _ := g.output(ctx, "diff", "--name-only", "-z", "--diff-filter=U"); conflicts != "" {
		err = &MergeError{Paths: splitNUL(conflicts)}
	}
	if abortErr := g.run(ctx, "merge", "--abort"); abortErr != nil {
		return fmt.Errorf("the merge failed and is still in progress in %s: %w", t.Repo, abortErr)
	}
	return err
}

func (t Worktree) readyToMerge(ctx context.Context) error {
	status, err := t.Status(ctx)
	switch {
	case err != nil:
		return err
	case len(status.Uncommitted) > 0:
		return &UnsavedWorkError{status}
	case !status.Gone && Locate(ctx, t.Dir).Branch != t.Branch:
		return fmt.Errorf("the worktree has left its branch: switch it back to %s first", t.Branch)
	case Locate(ctx, t.Repo).Branch != t.Base:
		return fmt.Errorf("switch %s to the branch %s first", t.Repo, t.Base)
	case checkoutGit(t.Repo).hasRef(ctx, "MERGE_HEAD"):
		return errors.New("finish the merge that is in progress in " + t.Repo + " first")
	}
	return nil
}

// checkOverlap finds the user's uncommitted work in the merge's way. That includes ignored
// files, which git would overwrite without a word.
func (t Worktree) checkOverlap(ctx context.Context) error {
	g := checkoutGit(t.Repo)
	dirty, errDirty := g.dirtyPaths(ctx)
	incoming, errIncoming := g.output(ctx, "diff", "--name-only", "-z", "--no-renames", "HEAD..."+branchRef(t.Branch), "--")
	index, errIndex := g.output(ctx, "ls-files", "-z")
	if err := errors.Join(errDirty, errIncoming, errIndex); err != nil {
		return err
	}
	slices.Sort(dirty)
	tracked := pathSet(splitNUL(index))
	var overlap []string
	for _, path := range splitNUL(incoming) {
		_, err := os.Lstat(filepath.Join(t.Repo, path))
		untracked := err == nil && !tracked.has(path) && len(tracked.namesIn(path+"/")) == 0
		if untracked || pathSet(dirty).has(path) {
			overlap = append(overlap, path)
		}
	}
	if len(overlap) > 0 {
		return &MergeError{Paths: overlap, Dirty: true}
	}
	return nil
}
