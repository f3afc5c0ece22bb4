package diffviewer

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/runner/workspace"
)

// Feed kinds, with no id.
const (
	// Changed says that State may have changed.
	Changed     feed.Kind = "workspaces"
	listChanged feed.Kind = "added-workspaces"
)

// maxRunWorkspaces bounds the watches, each of which costs a descriptor for every file beside it on macOS.
const maxRunWorkspaces = 100

// State says where sidecars are looked for.
type State struct {
	Added    []string `json:"added"`
	OfRuns   []string `json:"ofRuns"`
	Problems []string `json:"problems"`
}

// State gives the known workspaces, and what could not be read in them.
func (p *Protocol) State() (State, error) {
	state := State{Added: []string{}, Problems: p.sidecars.problemList()}
	if saved, err := p.runner.Config.Dir.Saved(); err != nil {
		state.Problems = append(state.Problems, err.Error())
	} else {
		state.Added = append(state.Added, saved.Workspaces...)
	}
	roots, err := p.db.RunWorkspaces(maxRunWorkspaces)
	state.OfRuns = slices.DeleteFunc(append([]string{}, roots...), func(root string) bool { return slices.Contains(state.Added, root) })
	return state, err
}

// known lists the known workspaces that exist.
func (p *Protocol) known() (roots []string, err error) {
	state, err := p.State()
	for _, root := range slices.Concat(state.Added, state.OfRuns) {
		if root, err := config.Folder(root); err == nil && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots, err
}

// AddWorkspace makes a folder a known workspace.
func (p *Protocol) AddWorkspace(path string) error {
	folder, err := config.Folder(path)
	if err != nil {
		return models.Invalid.Errorf("bad_workspace", "Nothing was added: %v.", err)
	}
	return p.changeAdded(func(c *config.Config) error {
		if !slices.Contains(c.Workspaces, folder) {
			c.Workspaces = append(c.Workspaces, folder)
		}
		return nil
	})
}

// RemoveWorkspace reverses AddWorkspace. No file of the folder is touched.
func (p *Protocol) RemoveWorkspace(path string) error {
	return p.changeAdded(func(c *config.Config) error {
		at := slices.Index(c.Workspaces, path)
		if at < 0 {
			return models.NotFound.Errorf("not_found", "%q is not among the added workspaces.", path)
		}
		c.Workspaces = slices.Delete(c.Workspaces, at, at+1)
		return nil
	})
}

func (p *Protocol) changeAdded(edit func(*config.Config) error) error {
	if _, err := p.runner.Config.Dir.Saved(); err != nil {
		return models.Conflict.Errorf("bad_config", "Nothing was saved. Mend this first: %v.", err)
	}
	defer p.runner.Feed.Publish(listChanged, "")
	return p.runner.Config.Dir.Change(edit)
}

// workspaceOf places edits that came with no folder: in the repository of the first absolute path, or else
// in the nearest workspace known to hold it, or else in the folder that all have in common.
func (p *Protocol) workspaceOf(ctx context.Context, edits []models.ReportedEdit, sessionRuns []models.Run) string {
	known, _ := p.known() // if the database cannot be read, storing the turn fails too
	var folders []string
	for _, edit := range edits {
		if filepath.IsAbs(edit.Path) {
			folders = append(folders, filepath.Dir(edit.Path))
		}
	}
	if len(folders) == 0 {
		return p.workspaceOfRelative(edits, sessionRuns, known)
	}
	for _, folder := range slices.Compact(slices.Clone(folders)) {
		if place := workspace.Locate(ctx, folder); place.Git {
			return place.Root
		}
	}
	common := folders[0]
	for _, folder := range folders {
		for !holds(common, folder) {
			common = filepath.Dir(common)
		}
	}
	common = workspace.Locate(ctx, common).Root
	for root := common; root != "/"; root = filepath.Dir(root) {
		if slices.Contains(known, root) {
			return root
		}
	}
	return common
}

func holds(folder, path string) bool { return folder == "/" || strings.HasPrefix(path+"/", folder+"/") }

// workspaceOfRelative takes the one known workspace whose file is as the last edit left it. With none, or
// several, it takes the session's earlier workspace or else a folder that never exists, where nothing can be undone.
func (p *Protocol) workspaceOfRelative(edits []models.ReportedEdit, sessionRuns []models.Run, known []string) string {
	last := edits[len(edits)-1]
	known = slices.DeleteFunc(known, func(root string) bool {
		folder, err := os.OpenRoot(root)
		if err != nil {
			return true
		}
		defer folder.Close()
		content, err := readFile(folder, last.Path, len(last.NewContent))
		return err != nil || string(content) != last.NewContent
	})
	switch {
	case len(known) == 1:
		return known[0]
	case len(sessionRuns) > 0:
		return sessionRuns[0].Workspace
	}
	return p.runner.Config.Dir.Join("unknown-folder")
}
