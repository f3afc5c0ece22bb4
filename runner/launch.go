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
	"viewport/runner/feed"
	"viewport/runner/hold"
	"viewport/runner/record"
	"viewport/runner/workspace"
)

const (
	defaultCols, defaultRows = 80, 32
	defaultUmask             = 0o022
	maxNameLength            = 200
)

// Launch asks for a run. It gives either Command, for a shell, or Args.
type Launch struct {
	Command string
	Args    []string
	Name    string
	Cwd     string
	// Environ is the caller's whole environment; nil stands for the server's. Env is laid over it.
	Environ []string
	Env     map[string]string
	Umask   *int
	Size    record.Size
	// Pipes runs the command with no PTY. PipedInput gives it a PTY, but a pipe as stdin.
	Pipes, PipedInput bool
	// Viewer names the local terminal that is about to attach. It owns the size and answers queries.
	Viewer   string
	Review   bool
	Worktree bool
}

// Start starts a run. A request that cannot work is refused before anything is stored.
func (r *Runner) Start(ctx context.Context, launch Launch) (*models.Run, error) {
	if launch.Viewer != "" {
		launch.Size = fitSize(launch.Size)
	}
	run, spec, err := r.plan(ctx, launch)
	if err != nil {
		return nil, err
	}
	if err := r.admit(run); err != nil {
		if run.Worktree != nil {
			err = errors.Join(err, checkoutOf(run).Remove(ctx, true))
		}
		return nil, err
	}
	defer r.Feed.Publish(feed.Run, run.ID)
	if err := r.spawn(ctx, run, spec); err != nil {
		run.Status, run.Problem, run.EndedAt = models.Failed, models.Optional(err.Error()), new(models.Now())
		run.ScreenDone = true
		r.clear(run)
		return run, r.DB.UpdateRun(run.ID, *run, "Status", "Problem", "EndedAt", "ScreenDone")
	}
	// The command is running whatever the database says, so it is supervised either way.
	err = r.DB.UpdateRun(run.ID, *run, "Runner", "PipedInput", "HolderPID", "PID")
	r.supervise(run, &launch)
	return run, err
}

// plan checks a launch and works out the run and the process that it asks for.
func (r *Runner) plan(ctx context.Context, launch Launch) (*models.Run, hold.Spec, error) {
	spec := hold.Spec{
		Cols: cmp.Or(launch.Size.Cols, defaultCols), Rows: cmp.Or(launch.Size.Rows, defaultRows),
		Pipes: launch.Pipes, StdinPipe: launch.PipedInput, Umask: *cmp.Or(launch.Umask, new(defaultUmask)),
	}
	run := &models.Run{
		ID: newID(), Runner: models.RunnerPTY, PipedInput: launch.PipedInput, Status: models.Running,
		Review: launch.Review, StartedAt: models.Now(),
	}
	err := checkSize(record.Size{Cols: spec.Cols, Rows: spec.Rows})
	if err != nil {
		return nil, spec, err
	}
	if len(launch.Name) > maxNameLength {
		return nil, spec, models.Invalid.Errorf("bad_name", "A run's name may have at most %d bytes.", maxNameLength)
	}
	if spec.Cwd, err = startFolder(launch.Cwd); err != nil {
		return nil, spec, err
	}
	env, err := r.environment(launch, run.ID, spec.Cwd)
	if err != nil {
		return nil, spec, err
	}
	if spec.Args, run.Command, err = commandLine(launch, env); err != nil {
		return nil, spec, err
	}
	if spec.Path, err = findProgram(spec.Args[0], spec.Cwd, env); err != nil {
		return nil, spec, err
	}
	if adapter, ok := agent.Detect(spec.Args); ok {
		run.Agent = models.Optional(adapter.ID())
	}
	place := workspace.Locate(ctx, spec.Cwd)
	run.Cwd, run.Workspace, run.Branch = spec.Cwd, place.Root, models.Optional(place.Branch)
	run.Name = cmp.Or(launch.Name, defaultName(run.Command))
	run.Task = models.Optional(strings.TrimSpace(env["AGENTS_TASK_ID"]))
	if launch.Worktree {
		if err := r.addWorktree(ctx, run, place); err != nil {
			return nil, spec, err
		}
		spec.Cwd, env["PWD"] = run.Cwd, run.Cwd
		// A program that is named by a relative path is the worktree's own, if it has one.
		if path, err := findProgram(spec.Args[0], spec.Cwd, env); err == nil {
			spec.Path = path
		}
	}
	run.EnvKeys, run.Secrets, spec.Env = env.keys(), env.secrets(r.Key), env.list()
	return run, spec, nil
}

func (r *Runner) admit(run *models.Run) error {
	r.admitting.Lock()
	defer r.admitting.Unlock()
	counts, err := r.DB.CountRuns()
	if err != nil {
		return err
	}
	if counts.Active >= r.Config.MaxRuns {
		return models.TooMany.Errorf("too_many_runs",
			"%d runs are active, which is the cap. End one, or raise maxRuns in config.json.", counts.Active)
	}
	return r.DB.CreateRun(run)
}

func (r *Runner) spawn(ctx context.Context, run *models.Run, spec hold.Spec) error {
	if err := os.MkdirAll(r.agentDir(run.ID), 0o700); err != nil {
		return err
	}
	if adapter, ok := agent.ByID(string(run.Agent)); ok {
		hooked, err := adapter.Launch(agent.Launch{
			Args: spec.Args, Env: spec.Env, Cwd: spec.Cwd, Dir: r.agentDir(run.ID), Review: run.Review,
			Hook: []string{r.Executable, "hook", adapter.ID()},
		})
		if err != nil {
			return err
		}
		spec.Args, spec.Env = hooked.Args, hooked.Env
	}
	if run.SettingUp() {
		wrapper := []string{r.Executable, SetupCommand, string(r.Config.Dir), run.Workspace, string(run.Worktree.Setup), spec.Path}
		spec.Path, spec.Args = r.Executable, append(wrapper, spec.Args...)
	}
	if err := r.Prepare(ctx, run); err != nil {
		return err
	}
	started, err := r.startHolder(run, spec)
	if err != nil {
		return err
	}
	run.HolderPID, run.PID = started.HolderPID, started.PID
	if started.Pipes {
		run.Runner, run.PipedInput = models.RunnerPipe, true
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
