package demo

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
)

//go:embed project
var project embed.FS

// Repository makes dir, which must be empty or missing, a git repository that
// holds the small shop which the tour works on.
func Repository(dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("make the demo repository: %s is not empty", dir)
	}
	files, err := fs.Sub(project, "project")
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		return fmt.Errorf("make the demo repository: %w", err)
	}
	// The user's own git set-up could sign, run hooks, or point at another repository.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	env = append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	for _, args := range [][]string{
		{"init", "--initial-branch=main"},
		{"add", "--force", "."},
		{"-c", "user.name=Demo", "-c", "user.email=demo@example.com", "commit", "--message=Open the shop"},
	} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = dir, env
		if output, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("make the demo repository: git: %w: %s", err, output)
		}
	}
	return nil
}
