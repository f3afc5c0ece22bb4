package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/config"
	"viewport/runner/hold"
	"viewport/runner/record"
	"viewport/runner/workspace"
)

const (
	defaultCols, defaultRows = 80, 32
	defaultUmask             = 0o022
	maxNameLength            = 200
	// maxPromptBytes leaves room under Linux's limit on one argument.
	maxPromptBytes = 100 << 10
)

// planned is a launch that has been checked.
type planned struct {
	run  *models.Run
	spec hold.Spec
	// headless says that the run's input is a pipe that nobody will write to.
	headless bool
}

// plan checks a launch and works out the run and the process that it asks for.
func (r *Runner) plan(ctx context.Context, launch Launch) (*planned, error) {
	run := &models.Run{
		ID: newID(), Runner: models.RunnerPTY, PipedInput: launch.PipedInput, Status: models.Running,
		Review: launch.Review, StartedAt: models.Now(), ResumedSession: launch.Session,
	}
	p := &planned{run: run, spec: hold.Spec{
		Cols: cmp.Or(launch.Size.Cols, defaultCols), Rows: cmp.Or(launch.Size.Rows, defaultRows),
		Pipes: launch.Pipes, StdinPipe: launch.PipedInput, Umask: *cmp.Or(launch.Umask, new(defaultUmask)),
	}}
	spec := &p.spec
	err := cmp.Or(checkSize(record.Size{Cols: spec.Cols, Rows: spec.Rows}), checkName(launch.Name))
	if err != nil {
		return nil, err
	}
	if spec.Cwd, err = startFolder(launch.Cwd); err != nil {
		return nil, err
	}
	env, err := r.environment(ctx, launch, run.ID, spec.Cwd)
	if err != nil {
		return nil, err
	}
	if err := p.setCommand(launch, env); err != nil {
		return nil, err
	}
	place := workspace.Locate(ctx, spec.Cwd)
	run.Cwd, run.Workspace, run.Branch = spec.Cwd, place.Root, models.Optional(place.Branch)
	run.Name, run.Origin = cmp.Or(launch.Name, defaultName(cmp.Or(launch.Prompt, run.Command))), originOf(launch, spec.Cwd)
	run.Task = env.task()
	if launch.Worktree {
		if err := r.addWorktree(ctx, run, place); err != nil {
			return nil, err
		}
		spec.Cwd, env["PWD"] = run.Cwd, run.Cwd
		// A program that is named by a relative path is the worktree's own, if it has one.
		if path, err := findProgram(spec.Args[0], spec.Cwd, env); err == nil {
			spec.Path = path
		}
	}
	run.EnvKeys, run.Secrets, spec.Env = env.keys(), env.secrets(r.Key), env.list()
	return p, nil
}

// setCommand finds the program and its agent, if it is one.
func (p *planned) setCommand(launch Launch, env environment) (err error) {
	if p.spec.Args, p.run.Command, err = commandLine(launch, env); err != nil {
		return err
	}
	if p.spec.Path, err = findProgram(p.spec.Args[0], p.spec.Cwd, env); err != nil {
		return err
	}
	named := env.underAgentName(p.spec.Args)
	if err := env.house(filepath.Base(named[0]), launch.Env); err != nil {
		return err
	}
	adapter, ok := agent.Detect(named)
	switch {
	case !ok && launch.Session != "":
		return models.Conflict.Errorf("no_session", "The run's command no longer starts an agent, so its session cannot be resumed.")
	case !ok && launch.Review:
		return models.Invalid.Errorf("no_review", "Review mode works through an agent's hooks, and this command is no agent that "+
			"Viewport has hooks for. Start the agent directly, with no shell or wrapper around it, or leave review mode off.")
	case !ok && launch.Prompt != "":
		return models.Invalid.Errorf("bad_prompt", "This command starts no session of a known agent, so it cannot be given a first prompt.")
	case len(launch.Prompt) > maxPromptBytes || strings.ContainsRune(launch.Prompt, 0):
		return models.Invalid.Errorf("bad_prompt", "A first prompt may hold at most %d kB, and no NUL character.", maxPromptBytes>>10)
	case !ok:
		return nil
	}
	p.run.Agent = models.Optional(adapter.ID())
	if launch.Session != "" {
		p.spec.Args = agent.Resume(adapter, p.spec.Args, launch.Session)
		if len(launch.Args) > 0 { // the words of a command for a shell may hold values of variables by now
			p.run.Command = Quote(p.spec.Args)
		}
	}
	if !agent.Headless(adapter, p.spec.Args) {
		return nil
	}
	if launch.Prompt != "" {
		p.spec.Args, p.run.PromptInArgs = agent.WithPrompt(adapter, p.spec.Args, launch.Prompt), true
	}
	// With no input box to type into, steers and approvals go through hooks, as they do for any piped run.
	p.headless = !launch.Pipes && !launch.PipedInput
	p.run.PipedInput, p.spec.StdinPipe, env[EnvPiped] = true, true, "1"
	return nil
}

func originOf(launch Launch, cwd string) *models.RunOrigin {
	if launch.Resumes != nil {
		return launch.Resumes.Origin
	}
	origin := &models.RunOrigin{
		Command: launch.Command, Cwd: cwd, Prompt: launch.Prompt, Preset: launch.Preset, EnvFile: launch.EnvFile,
		Given: environment(launch.Env).keys(), Worktree: launch.Worktree,
	}
	for _, arg := range launch.Args {
		origin.Args = append(origin.Args, []byte(arg))
	}
	return origin
}

func checkName(name string) error {
	if len(name) > maxNameLength {
		return models.Invalid.Errorf("bad_name", "A run's name may have at most %d bytes.", maxNameLength)
	}
	return nil
}

func startFolder(cwd string) (string, error) {
	path, err := config.ExpandHome(cwd)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		// Looking inside fails for a file, and for a folder that may not be entered.
		_, err = os.Stat(path + "/.")
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return "", models.Invalid.Errorf("bad_cwd", "The start folder (cwd) %q cannot be used: %v.", cwd, err)
	}
	return path, nil
}

func newID() string {
	var id [5]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}
