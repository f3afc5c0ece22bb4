package ptc

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/feed"
)

// The variables through which a PtcRunner run finds where to report.
const (
	EnvURL   = "PTC_VIEWER_URL"
	EnvToken = "PTC_VIEWER_TOKEN"
)

// maxExpression keeps an expression within what one argument may hold.
const maxExpression = 64 << 10

// Launch asks for a project's workflow, or with a Mission for one Expression in it.
type Launch struct {
	Project             string          // may be left out if there is only one
	Input               json.RawMessage // in place of the manifest's own
	Mission, Expression string
}

// Program finds the ptc command.
func Program() (string, error) {
	path, err := exec.LookPath("ptc")
	if err != nil {
		return "", models.Conflict.Errorf("ptc_not_found", "The ptc command is not on the server's PATH. Install PtcRunner, then run `viewport restart`.")
	}
	return path, nil
}

// Start runs ptc as an ordinary run that reports to Live.
func (p *Projects) Start(ctx context.Context, launch Launch) (*models.Run, error) {
	project, err := p.chosen(launch.Project)
	if err != nil {
		return nil, err
	}
	if launch.Input = bytes.TrimSpace(launch.Input); string(launch.Input) == "null" {
		launch.Input = nil
	}
	args, name, err := launch.arguments(project)
	if err != nil {
		return nil, err
	}
	program, err := Program()
	if err != nil {
		return nil, err
	}
	var input string
	if len(launch.Input) > 0 {
		// ptc takes an input only from beside the manifest.
		input = filepath.Join(filepath.Dir(string(project.Manifest)), "viewport-input-"+strings.ToLower(rand.Text())+".json")
		if err := os.WriteFile(input, launch.Input, 0o600); err != nil {
			return nil, models.Conflict.Errorf("input_not_written", "The input cannot be put beside the manifest: %v.", err)
		}
		args = append(args, "--input", filepath.Base(input))
	}
	if envFile := p.envOverride(project.Path); envFile != "" {
		args = append(args, "--env-file", envFile)
	}
	run, err := p.runner.Start(ctx, runner.Launch{
		Args: append([]string{program}, args...), Name: strings.ToValidUTF8(name[:min(len(name), 120)], ""), Cwd: filepath.Dir(project.Path),
		Env: map[string]string{EnvURL: p.runner.URL, EnvToken: launchToken(p.runner)},
	})
	if input == "" {
		return run, err
	}
	if run == nil {
		_ = os.Remove(input) // the refusal is what matters
		return nil, err
	}
	defer p.runner.Feed.Publish(feed.Run, run.ID) // it may have ended already
	return run, errors.Join(err, p.db.AddLaunchInput(&models.LaunchInput{Path: input, RunID: run.ID}))
}

func (p *Projects) chosen(path string) (*Project, error) {
	paths, err := p.paths()
	switch {
	case err != nil:
		return nil, err
	case path == "" && len(paths) != 1:
		return nil, models.Invalid.Errorf("bad_project", "Name the project by its path: Viewport has %d.", len(paths))
	case path == "":
		path = paths[0]
	case !slices.Contains(paths, path):
		return nil, noProject(path)
	}
	project := p.open(path)
	if project.Problem != "" {
		return nil, models.Conflict.Errorf("bad_project", "%s", project.Problem)
	}
	return project, nil
}

func (l Launch) arguments(project *Project) (args []string, name string, err error) {
	switch {
	case l.Mission == "" && l.Expression == "":
		if len(l.Input) > 0 && (len(l.Input) > maxDocument || l.Input[0] != '{' || !json.Valid(l.Input)) {
			return nil, "", models.Invalid.Errorf("bad_input", "The input must be a JSON object of at most %d MB.", maxDocument>>20)
		}
		return []string{"run", project.Path}, project.Name() + " workflow", nil
	case len(l.Input) > 0:
		return nil, "", models.Invalid.Errorf("bad_input", "Give an input for the workflow, or a mission and an expression, but not both.")
	case !slices.Contains(project.Missions, l.Mission):
		return nil, "", models.Invalid.Errorf("bad_mission", "The manifest declares no mission %q. It declares %q.", l.Mission, project.Missions)
	}
	return []string{"repl", "--project", project.Path, "--mission", l.Mission, "-e", l.Expression},
		project.Name() + " mission " + l.Mission, checkExpression(l.Expression)
}

func checkExpression(expression string) error {
	if strings.TrimSpace(expression) == "" || len(expression) > maxExpression || strings.ContainsRune(expression, 0) {
		return models.Invalid.Errorf("bad_expression", "Give an expression of at most %d KB, with no NUL character.", maxExpression>>10)
	}
	return nil
}

// removeInputs removes each input file when its run has ended, also if that was while no server ran.
func (p *Projects) removeInputs(ctx context.Context) {
	changes := p.runner.Feed.Listen(feed.Topic{Kind: feed.Run})
	defer changes.Close()
	for ctx.Err() == nil {
		changes.Take()
		runner.Contain("remove input files", "", func() error {
			inputs, failures := p.db.SpentLaunchInputs()
			for _, input := range inputs {
				if err := os.Remove(input.Path); !errors.Is(err, fs.ErrNotExist) {
					failures = errors.Join(failures, err)
				}
				failures = errors.Join(failures, p.db.DeleteLaunchInput(&input))
			}
			return failures
		})
		select {
		case <-changes.C:
		case <-ctx.Done():
		}
	}
}
