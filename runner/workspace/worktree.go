package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Worktree is a checkout of its own branch, made for one run.
type Worktree struct {
	Repo   string // the user's checkout
	Dir    string
	Branch string
	Base   string // the branch it started from, and merges into
}

// WorktreeStatus is the work that removing a worktree would lose.
type WorktreeStatus struct {
	Uncommitted []string
	Unmerged    int  // commits that Base lacks
	Gone        bool // the folder is no longer there, or no longer a checkout
}

// UnsavedWorkError says that a worktree holds work that the operation would drop or miss.
type UnsavedWorkError struct{ WorktreeStatus }

func (e *UnsavedWorkError) Error() string {
	if len(e.Uncommitted) > 0 {
		return "the worktree has uncommitted changes: " + namePaths(e.Uncommitted)
	}
	return fmt.Sprintf("the worktree has commits that are not merged (%d)", e.Unmerged)
}

// ErrNothingToCommit says that a worktree has no changes.
var ErrNothingToCommit = errors.New("the worktree has no changes to commit")

// checkoutGit acts for the user in their checkout, with their settings, filters and hooks.
// Naming .git keeps git from falling back on a repository further up.
func checkoutGit(dir string) git {
	return git{dir: dir, timeout: worktreeTimeout, flags: []string{"--git-dir=.git", "--work-tree=.", "-c", "core.fsmonitor=false"}}
}

func (g git) withoutHooks() git {
	g.flags = slices.Concat(g.flags, []string{"-c", "core.hooksPath=" + os.DevNull})
	return g
}

func branchRef(branch string) string { return "refs/heads/" + branch }

// AddWorktree checks out a new branch at dir, from the branch that repoRoot is on, and copies
// in the ignored files that the globs name. It runs no hook. On failure it leaves nothing behind.
func AddWorktree(ctx context.Context, repoRoot, dir, branch string, copyIgnored []string) (Worktree, error) {
	t := Worktree{Repo: realPath(repoRoot), Dir: realPath(dir), Branch: branch}
	dirs, ok := findGitDirs(t.Repo)
	if !ok {
		return Worktree{}, fmt.Errorf("a worktree needs a git repository, and %s is none", repoRoot)
	}
	var err error
	if t.Base, err = dirs.branch(ctx); err != nil {
		return Worktree{}, err
	}
	g := checkoutGit(t.Repo).withoutHooks()
	taken, _ := namesIn(t.Dir)
	switch {
	case t.Base == "":
		return Worktree{}, errors.New("a worktree needs a branch to start from, and HEAD is detached")
	case !g.hasRef(ctx, branchRef(t.Base)):
		return Worktree{}, fmt.Errorf("a worktree needs a commit to start from, and %s has none", t.Base)
	case strings.HasPrefix(branch, "-") || g.run(ctx, "check-ref-format", branchRef(branch)) != nil:
		return Worktree{}, fmt.Errorf("%q is not a valid branch name", branch)
	case len(taken) > 0:
		return Worktree{}, fmt.Errorf("%s is not empty", dir)
	}
	// The branch comes first and alone: from here on, everything to clean up is ours.
	if err := g.run(ctx, "branch", "--no-track", "--", branch, branchRef(t.Base)); err != nil {
		return Worktree{}, err
	}
	if err = g.run(ctx, "worktree", "add", "--quiet", "--", t.Dir, branch); err == nil {
		err = t.copyIgnored(ctx, copyIgnored)
	}
	if err != nil {
		return Worktree{}, errors.Join(err, t.Remove(context.WithoutCancel(ctx), true))
	}
	return t, nil
}

func (g git) hasRef(ctx context.Context, ref string) bool {
	return g.run(ctx, "rev-parse", "--quiet", "--verify", ref) == nil
}

// copyIgnored copies symlinks as they are, and writes nothing outside the worktree.
func (t Worktree) copyIgnored(ctx context.Context, globs []string) error {
	if len(globs) == 0 {
		return nil
	}
	args := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"}
	for _, glob := range globs {
		glob = strings.Trim(glob, "/")
		args = append(args, ":(glob)"+glob, ":(glob)"+glob+"/**")
	}
	out, err := checkoutGit(t.Repo).output(ctx, args...)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range splitNUL(out) {
		if err := cmp.Or(ctx.Err(), copyInto(root, filepath.Join(t.Repo, path), path)); err != nil {
			return fmt.Errorf("copy %q into the worktree: %w", path, err)
		}
	}
	return nil
}

func copyInto(root *os.Root, source, path string) error {
	info, err := os.Lstat(source)
	if err != nil || info.IsDir() { // git lists a nested repository as its folder
		return err
	}
	if err := root.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return root.Symlink(target, path)
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = to.ReadFrom(from)
	return errors.Join(err, to.Close())
}

// Status says what the worktree holds that Base does not. It changes nothing.
func (t Worktree) Status(ctx context.Context) (WorktreeStatus, error) {
	var status WorktreeStatus
	repo := checkoutGit(t.Repo)
	var tips []string
	if _, ok := findGitDirs(t.Dir); ok {
		var err error
		if status.Uncommitted, err = checkoutGit(t.Dir).dirtyPaths(ctx); err != nil {
			return status, err
		}
		// The agent may have committed on a detached HEAD, or on another branch.
		head, err := checkoutGit(t.Dir).line(ctx, "rev-parse", "HEAD")
		if err != nil {
			return status, err
		}
		tips = append(tips, head)
	} else {
		status.Gone = true
	}
	out, err := repo.line(ctx, slices.Concat([]string{"rev-list", "--count", "--ignore-missing"},
		tips, []string{branchRef(t.Branch), "--not", branchRef(t.Base), "--"})...)
	if err != nil {
		return status, err
	}
	status.Unmerged, err = strconv.Atoi(out)
	return status, err
}

func (g git) dirtyPaths(ctx context.Context) ([]string, error) {
	out, err := g.output(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	var paths []string
	for _, record := range splitNUL(out) {
		paths = append(paths, record[min(len(record), len("XY ")):])
	}
	return paths, err
}

// Commit commits everything in the worktree that is not ignored, as the user and with their hooks.
func (t Worktree) Commit(ctx context.Context, message string) error {
	if strings.TrimSpace(message) == "" {
		return errors.New("a commit needs a message")
	}
	g := checkoutGit(t.Dir)
	dirty, err := g.dirtyPaths(ctx)
	if err != nil {
		return err
	}
	if len(dirty) == 0 {
		return ErrNothingToCommit
	}
	if err := g.run(ctx, "add", "--all"); err != nil {
		return err
	}
	g.stdin = strings.NewReader(message)
	return g.run(ctx, "commit", "--quiet", "--file=-")
}

// Remove deletes the worktree, with its ignored files, and its branch. Without force it
// refuses, with an *UnsavedWorkError, to drop uncommitted or unmerged work.
func (t Worktree) Remove(ctx context.Context, force bool) error {
	if !force {
		status, err := t.Status(ctx)
		if err != nil {
			return err
		}
		if len(status.Uncommitted) > 0 || status.Unmerged > 0 {
			return &UnsavedWorkError{status}
		}
	}
	g := checkoutGit(t.Repo).withoutHooks()
	args := []string{"worktree", "remove", "--", t.Dir}
	if force {
		args = slices.Insert(args, 2, "--force")
	}
	if err := g.run(ctx, args...); err != nil {
		// With no folder left, git fails only if it has forgotten the worktree as well.
		if left, listErr := namesIn(t.Dir); listErr != nil || len(left) > 0 || exitCode(err) < 0 {
			return err
		}
	}
	if !g.hasRef(ctx, branchRef(t.Branch)) {
		return nil
	}
	return g.run(ctx, "branch", "--delete", "--force", "--", t.Branch)
}
