package structure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"viewport/models"
	"viewport/runner/arch"
	"viewport/runner/arch/codeboarding"
	"viewport/runner/arch/graph"
)

// EnvAnalysisPath names the variable that gives Structure.AnalysisPath.
const EnvAnalysisPath = "DIFFVIEWER_ARCH_PATH"

const (
	defaultAnalysisPath = ".codeboarding/analysis.json"
	maxAnalysisBytes    = 64 << 20
)

// Architecture is a project's components, and which of them a run touched.
type Architecture struct {
	*codeboarding.Analysis // nil if there is no file
	Path                   string
	Touched                [][]string // by component, the files of it that the run changed
	Elsewhere              []string   // changed files that belong to no component
	Caveat                 string     // why what the run touched is not known
}

// Architecture reads the analysis of a run's workspace. Without a run it takes the latest workspace, and marks nothing.
func (s *Structure) Architecture(ctx context.Context, runID string) (Architecture, error) {
	if runID == "" {
		roots, err := s.workspaces("")
		if err != nil {
			return Architecture{}, err
		}
		return s.read(roots[:min(1, len(roots))]...)
	}
	run, err := s.DB.Run(runID)
	if err != nil {
		return Architecture{}, err
	}
	a, err := s.read(run.Project(), run.Workspace) // a worktree lacks an analysis that was never committed
	if err != nil || a.Analysis == nil {
		return a, err
	}
	s.Review.Settle(ctx, run)
	span, err := s.Review.Span(ctx, run.ID, false)
	if known, shown := errors.AsType[*models.Error](err); shown {
		a.Caveat = "What this run touched is not marked. " + known.Message
		return a, nil
	} else if err != nil {
		return a, err
	}
	for _, file := range span.Files {
		placed := false
		for i, component := range a.Components {
			if component.Files[file.Path] || component.Files[string(file.OldPath)] {
				a.Touched[i], placed = append(a.Touched[i], file.Path), true
			}
		}
		if !placed {
			a.Elsewhere = append(a.Elsewhere, file.Path)
		}
	}
	return a, nil
}

// read takes the analysis of the last of the roots that has one.
func (s *Structure) read(roots ...string) (Architecture, error) {
	name := cmp.Or(s.AnalysisPath, defaultAnalysisPath)
	a := Architecture{Path: name}
	if filepath.IsAbs(name) {
		roots = []string{""}
	}
	for _, root := range slices.Backward(roots) {
		a.Path = filepath.Join(root, name)
		data, err := readAnalysis(root, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			a.Analysis, err = codeboarding.Parse(data)
		}
		if err != nil {
			return a, models.Invalid.Errorf("bad_analysis", "%s cannot be drawn: %v. Run CodeBoarding again to replace it.", a.Path, err)
		}
		a.Touched = make([][]string, len(a.Components))
		break
	}
	return a, nil
}

// readAnalysis follows no link out of root, unless the user chose a place outside it.
func readAnalysis(root, name string) ([]byte, error) {
	open := os.OpenFile
	if filepath.IsLocal(name) {
		folder, err := os.OpenRoot(root)
		if err != nil {
			return nil, err
		}
		defer folder.Close()
		open = folder.OpenFile
	} else {
		name = filepath.Join(root, name)
	}
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return arch.ReadRegular(file, maxAnalysisBytes)
}

// Graph has a node for each component, marked if the run touched it.
func (a Architecture) Graph() graph.Graph {
	g := graph.Graph{Title: "The project's components and their relations"}
	for i, component := range a.Components {
		node := graph.Node{ID: fmt.Sprint(i), Label: component.Name, Marked: len(a.Touched[i]) > 0}
		if node.Marked {
			node.Note = fmt.Sprint(len(a.Touched[i]), " changed")
		}
		g.Nodes = append(g.Nodes, node)
	}
	for _, relation := range a.Relations {
		g.Edges = append(g.Edges, graph.Edge{From: fmt.Sprint(relation.From), To: fmt.Sprint(relation.To), Label: relation.Label})
	}
	return g
}
