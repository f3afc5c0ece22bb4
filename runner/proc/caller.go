package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Caller gives the nearest ancestor of this process that is more than a go-between, such as the shell that runs a hook.
func Caller() (ID, error) {
	goBetweens := []string{"sh", "ash", "bash", "dash", "fish", "ksh", "zsh", "env", "timeout"}
	pid := os.Getppid()
	for _, above := range Ancestors(pid) {
		if !slices.Contains(goBetweens, strings.TrimPrefix(filepath.Base(firstArgument(pid)), "-")) {
			break
		}
		pid = above
	}
	p, err := describe(pid)
	return p.ID, err
}

// Alive reports whether that very process has yet to end.
func (id ID) Alive() bool {
	p, err := describe(id.PID)
	return err == nil && p.ID == id && !p.ended
}
