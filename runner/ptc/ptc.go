// Package ptc shows PtcRunner projects: their traces as runs, their runs' live reports, and what the ptc command can do with them.
//
// A project's files are only read, but for the input file of a launch. Private inspection data is never stored: it is read for one
// request, and only if the project file allows that at that moment. A damaged trace becomes a run that says what is wrong with it.
package ptc

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/config"
	"viewport/runner/feed"
)

// The kinds that this package publishes.
const (
	Changed  feed.Kind = "ptc projects" // one was added, removed or edited
	Reported feed.Kind = "ptc live"     // the run with this id reported
)

const (
	maxProjects = 100
	// scanPatience is how long adding a project waits for its traces. Any that are left follow.
	scanPatience = 3 * time.Second
	maxSessions  = 2
)

// Projects follows the projects that config.json names.
type Projects struct {
	Live *Live

	runner   *runner.Runner
	db       *models.DB
	scans    chan chan struct{} // each asks for a scan, and is closed after it
	sessions chan struct{}      // holds a place for each ptc repl that runs
	cancel   context.CancelFunc
	workers  sync.WaitGroup

	mu       sync.Mutex
	envFiles map[string]string // by project; they last as long as the server
	troubles map[string]string // by project: why its traces are not followed
}

// New starts following. The caller must Close the result.
func New(runs *runner.Runner) *Projects {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Projects{
		Live: &Live{feed: runs.Feed}, runner: runs, db: runs.DB, cancel: cancel,
		scans: make(chan chan struct{}, 1), sessions: make(chan struct{}, maxSessions),
		envFiles: map[string]string{}, troubles: map[string]string{},
	}
	p.workers.Go(func() { p.follow(ctx) })
	p.workers.Go(func() { p.removeInputs(ctx) })
	return p
}

// Close stops following.
func (p *Projects) Close() {
	p.cancel()
	p.workers.Wait()
}

// Addition asks for a project to be followed.
type Addition struct {
	Path    string `json:"path"`
	EnvFile string `json:"envFile"` // overrides its host.env_file until the server ends
}

// Add remembers a project and reads its traces.
func (p *Projects) Add(addition Addition) (*Project, error) {
	project, err := Load(addition.Path)
	if err != nil {
		return nil, err
	}
	err = p.change(func(paths []string) ([]string, error) {
		if slices.Contains(paths, project.Path) {
			return paths, nil
		}
		if len(paths) >= maxProjects {
			return nil, models.TooMany.Errorf("too_many_projects", "There are %d projects, which is the limit. Remove one in Settings.", maxProjects)
		}
		return append(paths, project.Path), nil
	})
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	p.envFiles[project.Path] = addition.EnvFile
	p.mu.Unlock()
	p.rescan()
	return p.open(project.Path), nil
}

// Remove stops following a project. Its runs stay, without their private data.
func (p *Projects) Remove(path string) error {
	err := p.change(func(paths []string) ([]string, error) {
		at := slices.Index(paths, path)
		if at < 0 {
			return nil, noProject(path)
		}
		return slices.Delete(paths, at, at+1), nil
	})
	if err != nil {
		return err
	}
	p.rescan()
	return p.db.ForgetDeletedTraces(path)
}

func noProject(path string) error {
	return models.NotFound.Errorf("no_project", "%s is not one of Viewport's PtcRunner projects. Add it in Settings.", path)
}

func (p *Projects) change(edit func([]string) ([]string, error)) error {
	if _, err := p.paths(); err != nil {
		return err
	}
	return p.runner.Config.Dir.Change(func(c *config.Config) (err error) {
		c.PtcProjects, err = edit(c.PtcProjects)
		return err
	})
}

func (p *Projects) rescan() {
	done, late := make(chan struct{}), time.After(scanPatience)
	select {
	case p.scans <- done:
	default: // a scan that has yet to start will see the change
		return
	}
	select {
	case <-done:
	case <-late:
	}
}

func (p *Projects) paths() ([]string, error) {
	saved, err := p.runner.Config.Dir.Saved()
	if err != nil {
		return nil, models.Conflict.Errorf("bad_config", "The projects cannot be listed until this is mended: %v.", err)
	}
	return saved.PtcProjects, nil
}

// Any reports whether there is a project, or a run that has reported.
func (p *Projects) Any() bool {
	paths, _ := p.paths()
	return len(paths) > 0 || len(p.Live.Runs()) > 0
}

// List reads each project's file afresh. One that cannot be used has a Problem, and allows nothing.
func (p *Projects) List() ([]*Project, error) {
	paths, err := p.paths()
	projects := make([]*Project, len(paths))
	for i, path := range paths {
		projects[i] = p.open(path)
		p.mu.Lock()
		projects[i].Problem = cmp.Or(projects[i].Problem, models.Optional(p.troubles[path]))
		p.mu.Unlock()
	}
	return projects, err
}

func (p *Projects) open(path string) *Project {
	project, err := Load(path)
	if err != nil {
		return &Project{Path: path, Problem: models.Optional(err.Error()), Missions: []string{}}
	}
	project.Path = path
	project.EnvFile = cmp.Or(models.Optional(p.envOverride(path)), project.EnvFile)
	return project
}

func (p *Projects) envOverride(project string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.envFiles[project], p.runner.Config.EnvFile)
}

// Of gives a run's trace, and its project as it is now. A project that was removed has a Problem.
func (p *Projects) Of(runID string) (*models.Trace, *Project, error) {
	trace, err := p.db.Trace(runID)
	if err != nil {
		return nil, nil, err
	}
	paths, err := p.paths()
	if err == nil && !slices.Contains(paths, trace.Project) {
		err = noProject(trace.Project)
	}
	if err != nil {
		return trace, &Project{Path: trace.Project, Problem: models.Optional(fmt.Sprint(err))}, nil
	}
	return trace, p.open(trace.Project), nil
}

// AllowAnalysis gives nil if a run may be analysed: any run but a trace whose project lacks viewer.repl.
func (p *Projects) AllowAnalysis(run *models.Run) error {
	if run.Runner != models.RunnerPtc {
		return nil
	}
	_, project, err := p.Of(run.ID)
	if err != nil || project.Repl {
		return err
	}
	return models.Forbidden.Errorf("repl_off", "%s",
		cmp.Or(string(project.Problem), "The project does not allow analysis. Set viewer.repl in "+project.Path+"."))
}
