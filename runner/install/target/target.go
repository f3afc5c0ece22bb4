// Package target says what `viewport install` can install, and where.
package target

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viewport/runner/agent"
	"viewport/runner/install"
	"viewport/static/plugins"
)

// Neovim is the one target that is no agent.
const Neovim = "nvim"

// All lists the targets.
func All() (targets []string) {
	for _, adapter := range agent.All() {
		if _, ok := adapter.(agent.Installer); ok && !agent.IsStandIn(adapter) {
			targets = append(targets, adapter.ID())
		}
	}
	return append(targets, Neovim)
}

// Edits gives the edits that make a target call this program, for the user with that environment.
func Edits(name, executable string, env []string) ([]install.Edit, error) {
	user := agent.Launch{Env: env}
	if !slices.Contains(All(), name) {
		return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(All(), ", "))
	}
	if !filepath.IsAbs(user.Folder("HOME")) {
		return nil, errors.New("HOME is not set")
	}
	program := lastingPath(executable, user.Folder("PATH"))
	if name == Neovim {
		pack := filepath.Join(user.Folder("XDG_DATA_HOME", ".local", "share"), "nvim", "site", "pack", "viewport")
		return install.Folder(pack, plugins.Neovim("start/viewport", program)), nil
	}
	adapter, _ := agent.ByID(name)
	user.Hook = []string{program, "hook", name, agent.InstalledFlag}
	return adapter.(agent.Installer).Edits(user), nil
}

// lastingPath prefers the program's name on PATH, since a package manager moves the file behind it at each upgrade.
func lastingPath(executable, searchPath string) string {
	self, _ := os.Stat(executable) // if it is gone, no file is the same
	for _, dir := range filepath.SplitList(searchPath) {
		named := filepath.Join(dir, "viewport")
		if found, err := os.Stat(named); err == nil && filepath.IsAbs(named) && os.SameFile(self, found) {
			return named
		}
	}
	return executable
}
