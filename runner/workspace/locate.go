package workspace

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Place says which workspace a folder belongs to.
type Place struct {
	Root     string
	MainRoot string // the main checkout of a linked worktree, else Root
	Branch   string // empty when HEAD is detached
	Git      bool
}

// Locate returns the top level of the repository around cwd, or cwd itself when there is
// none or git is missing. It does not ask git for the top level, because a repository's
// core.worktree could name any folder.
func Locate(ctx context.Context, cwd string) Place {
	cwd = realPath(cwd)
	plain := Place{Root: cwd, MainRoot: cwd}
	if _, err := exec.LookPath("git"); err != nil {
		return plain
	}
	for root := cwd; ; root = filepath.Dir(root) {
		if dirs, ok := findGitDirs(root); ok && (root == cwd || trusted(root)) {
			place := Place{Root: root, MainRoot: root, Git: true}
			place.Branch, _ = dirs.branch(ctx) // the place is known even if git hangs
			if dirs.own != dirs.common && filepath.Base(dirs.common) == ".git" {
				place.MainRoot = filepath.Dir(dirs.common)
			}
			return place
		}
		if root == filepath.Dir(root) {
			return plain
		}
	}
}

// trusted is false where another user could have planted a repository above ours, as in /tmp.
func trusted(root string) bool {
	info, err := os.Stat(root)
	return err == nil && info.Mode()&(os.ModeSticky|0o002) != os.ModeSticky|0o002
}

// gitDirs are a checkout's own git directory, and the one it shares with other worktrees.
type gitDirs struct{ own, common string }

func findGitDirs(root string) (gitDirs, bool) {
	own := filepath.Join(root, ".git")
	if target, ok := strings.CutPrefix(readSmallFile(own, 0), "gitdir: "); ok {
		own = resolveFrom(root, target)
	}
	if _, err := os.Lstat(filepath.Join(own, "HEAD")); err != nil {
		return gitDirs{}, false
	}
	return gitDirs{own, resolveFrom(own, readSmallFile(filepath.Join(own, "commondir"), 0))}, true
}

func resolveFrom(dir, path string) string {
	if path = strings.TrimRight(path, "\r\n"); !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return realPath(path)
}

func (d gitDirs) branch(ctx context.Context) (string, error) {
	ref, err := readOnlyGit(d.own).answer(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// readSmallFile returns the start of a regular file, and nothing for anything else.
func readSmallFile(path string, flags int) string {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|flags, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := io.ReadAll(io.LimitReader(f, maxIgnoreFile))
	return string(text)
}
