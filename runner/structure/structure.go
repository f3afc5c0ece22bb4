// Package structure relates runs to the structure of their workspaces: a file's imports, and the project's components.
//
// It reads a workspace as it is now, and only a workspace that Viewport knows.
package structure

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"viewport/models"
	"viewport/runner/arch"
	"viewport/runner/arch/imports"
	"viewport/runner/config"
	"viewport/runner/review"
)

const maxWorkspaces = 1000

// Structure answers for all workspaces.
type Structure struct {
	DB           *models.DB
	Dir          config.Dir
	Review       *review.Review
	Imports      *imports.Analyzer
	AnalysisPath string // in place of .codeboarding/analysis.json
}

// File is a file's layer and imports.
type File struct {
	Layer string `json:"layer"`
	imports.Analysis
}

// workspaces lists that of the run, or without one all that are known, the latest run's first.
func (s *Structure) workspaces(runID string) ([]string, error) {
	if runID != "" {
		run, err := s.DB.Run(runID)
		if err != nil {
			return nil, err
		}
		return []string{run.Workspace}, nil
	}
	roots, err := s.DB.RunWorkspaces(maxWorkspaces)
	if err != nil {
		return nil, err
	}
	saved, err := s.Dir.Saved()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(append(roots, saved.Workspaces...), func(root string) bool { return root == "" }), nil
}

// File analyses a file of a run's workspace. Without a run, the path is absolute and the innermost known workspace around it counts.
func (s *Structure) File(ctx context.Context, runID, file string) (File, error) {
	if file == "" || runID == "" && !filepath.IsAbs(file) {
		return File{}, models.Invalid.Errorf("bad_query", "Give file as an absolute path, or give run and a path from that run's workspace.")
	}
	roots, err := s.workspaces(runID)
	if err != nil {
		return File{}, err
	}
	slices.SortFunc(roots, func(a, b string) int { return len(b) - len(a) })
	for _, root := range roots {
		if _, err := imports.Locate(root, file); !errors.Is(err, imports.ErrOutside) && (runID != "" || exists(root)) {
			return s.FileIn(ctx, root, file)
		}
	}
	return File{}, refusal(imports.ErrOutside, file)
}

func exists(root string) bool {
	_, err := filepath.EvalSymlinks(root)
	return err == nil
}

// FileIn analyses a file of the workspace at root.
func (s *Structure) FileIn(ctx context.Context, root, file string) (File, error) {
	analysis, err := s.Imports.File(ctx, root, file)
	if err != nil {
		return File{}, refusal(err, file)
	}
	layers, _ := arch.LoadLayers(root, config.DecodeJSON) // a turn's card says if they are bad
	return File{layers.Of(analysis.File), analysis}, nil
}

func refusal(err error, file string) error {
	switch {
	case errors.Is(err, imports.ErrOutside):
		return models.Forbidden.Errorf("outside_workspace", "%.300q leads outside the workspace. Only a workspace's own files are analysed.", file)
	case errors.Is(err, imports.ErrNoFile), errors.Is(err, fs.ErrNotExist):
		return models.NotFound.Errorf("no_file", "The workspace has no file %.300q now. It may have been moved or deleted.", file)
	case errors.Is(err, imports.ErrTooLarge):
		return models.TooLarge.Errorf("too_large", "Imports cannot be analysed: %v. Add generated folders to .gitignore.", err)
	}
	return err
}
