package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// defaultWorktrees lies outside the data folder, which is a backup when copied, and outside any repository.
const defaultWorktrees = "~/.viewport-worktrees"

// Worktrees says where worktrees are made, and how those of each workspace are prepared.
type Worktrees struct {
	Folder     string                 `json:"folder,omitempty"`
	Workspaces map[string]Preparation `json:"workspaces,omitempty"` // by the path of the repository
}

// Preparation is what a new worktree gets beside its tracked files.
type Preparation struct {
	Copy  []string `json:"copy,omitempty"`  // globs of ignored files
	Setup string   `json:"setup,omitempty"` // a shell command
}

// WorktreeSettings gives the folder for worktrees, and the preparation of the first of roots that has one.
// It reads config.json afresh, so an edit needs no restart.
func (d Dir) WorktreeSettings(roots ...string) (folder string, _ Preparation, err error) {
	c, err := d.Saved()
	if err != nil {
		return "", Preparation{}, err
	}
	if folder, err = worktreePath(cmp.Or(c.Worktrees.Folder, defaultWorktrees)); err != nil {
		return "", Preparation{}, err
	}
	for _, root := range roots {
		for name, preparation := range c.Worktrees.Workspaces {
			if path, err := worktreePath(name); err != nil || sameFolder(path, root) {
				return folder, preparation, err
			}
		}
	}
	return folder, Preparation{}, nil
}

func worktreePath(name string) (string, error) {
	path, err := ExpandHome(name)
	if err == nil && !filepath.IsAbs(path) {
		err = fmt.Errorf("the path %q under worktrees in config.json must start with / or ~", name)
	}
	return path, err
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
