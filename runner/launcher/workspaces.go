package launcher

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viewport/runner/config"
)

const (
	maxRecent, maxWorkspaces = 20, 200
	// maxRootEntries is how far into a root's listing the search goes.
	maxRootEntries = 5000
)

// Workspace is a folder that a run might start in.
type Workspace struct {
	Path   string `json:"path"`
	Name   string `json:"name"`
	Source string `json:"source"` // recent, added or root
}

// Workspaces suggests the folders of recent runs, then each root and the folders in it. Their paths hold part, in any letter case.
func (l *Launcher) Workspaces(ctx context.Context, part string) []Workspace {
	env, _ := l.login.Glance(ctx, l.Runner.Executable) // recent runs need no profile
	return l.workspaces(env, part)
}

func (l *Launcher) workspaces(environ []string, part string) []Workspace {
	found, seen, part := []Workspace{}, map[string]bool{}, strings.ToLower(part)
	add := func(source string, paths ...string) {
		for _, path := range paths {
			if len(found) < maxWorkspaces && !seen[path] && strings.Contains(strings.ToLower(path), part) && isFolder(path) {
				found, seen[path] = append(found, Workspace{Path: path, Name: filepath.Base(path), Source: source}), true
			}
		}
	}
	add("recent", l.recentFolders()...)
	if saved, err := l.Runner.Config.Dir.Saved(); err == nil { // Settings says what is wrong with the file
		add("added", saved.Workspaces...)
	}
	for _, root := range roots(environ) {
		add("root", root)
		add("root", entriesOf(root)...)
	}
	return found
}

func (l *Launcher) recentFolders() []string {
	folders, err := l.Runner.DB.RecentFolders(maxRecent)
	if err != nil {
		slog.Error("no recent folders can be suggested", "error", err)
	}
	return slices.DeleteFunc(folders, func(path string) bool { return !isFolder(path) })
}

// latestFolder is that of the newest run, or else the server's own.
func (l *Launcher) latestFolder() string {
	own, _ := os.Getwd() // it may have been deleted
	return cmp.Or(append(l.recentFolders(), own, "~")...)
}

func roots(environ []string) (paths []string) {
	const variable = "VIEWPORT_WORKSPACE_ROOTS"
	list := os.Getenv(variable)
	for _, entry := range environ {
		if value, ok := strings.CutPrefix(entry, variable+"="); ok {
			list = value
		}
	}
	for _, root := range filepath.SplitList(list) {
		if path, err := config.ExpandHome(strings.TrimSpace(root)); err == nil && filepath.IsAbs(path) {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}

// entriesOf lists what may be folders in a root, less hidden ones.
func entriesOf(root string) (paths []string) {
	folder, err := os.Open(root + "/.")
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(maxRootEntries) // what could be read will do
	for _, entry := range entries {
		if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(root, entry.Name()))
		}
	}
	slices.Sort(paths)
	return paths
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
