package runner

import (
	"context"
	"errors"
	"os"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/runner/hold"
	"viewport/runner/record"
)

// Launch asks for a run. It gives either Command, for a shell, or Args.
type Launch struct {
	Command string
	Args    []string
	Name    string
	Cwd     string
	// Environ is the caller's whole environment; nil stands for the user's login environment.
	// Over it go the server's env file, EnvFile and Env.
	Environ []string
	EnvFile string
	Env     map[string]string
	Umask   *int
	Size    record.Size
	// Pipes runs the command with no PTY. PipedInput gives it a PTY, but a pipe as stdin.
	Pipes, PipedInput bool
	// Viewer names the local terminal that is about to attach. It owns the size and answers queries.
	Viewer   string
	Review   bool
	Worktree bool
	// Prompt becomes an argument of an agent that has no input box. Otherwise it is for the caller to send.
	Prompt string
	Preset string
	// Resumes is a run whose agent's Session is to be opened again, with the options that this launch gives.
	Resumes *models.Run
	Session string
}

// Start starts a run. A request that cannot work is refused before anything is stored.
func (r *Runner) Start(ctx context.Context, launch Launch) (*models.Run, error) {
	if launch.Viewer != "" {
		launch.Size = fitSize(launch.Size)
	}
	plan, err := r.plan(ctx, launch)
	if err != nil {
		return nil, err
	}
	run := plan.run
	defer r.beginLaunch(run.ID)()
	if err := r.admit(run); err != nil {
		if run.Worktree != nil {
			err = errors.Join(err, checkoutOf(run).Remove(ctx, true))
		}
		return nil, err
	}
	defer r.Feed.Publish(feed.Run, run.ID)
	if err := r.spawn(ctx, run, plan.spec); err != nil {
		return run, r.fail(run, err)
	}
	// The command is running whatever the database says, so it is supervised either way.
	err = r.DB.UpdateRun(run.ID, *run, "Runner", "PipedInput", "HolderPID", "PID")
	r.supervise(run, &launch)
	if plan.headless {
		_ = r.Write(ctx, run.ID, Input{End: true}) // it may have ended already
	}
	return run, err
}

// fail ends a stored run that could not be started.
func (r *Runner) fail(run *models.Run, cause error) error {
	run.Status, run.Problem, run.EndedAt = models.Failed, models.Optional(cause.Error()), new(models.Now())
	run.ScreenDone = true
	r.clear(run)
	return r.DB.UpdateRun(run.ID, *run, "Status", "Problem", "EndedAt", "ScreenDone")
}

func (r *Runner) admit(run *models.Run) error {
	r.admitting.Lock()
	defer r.admitting.Unlock()
	counts, err := r.DB.CountRuns()
	if err != nil {
		return err
	}
	if counts.Active >= r.General().MaxRuns {
		return models.TooMany.Errorf("too_many_runs",
			"%d runs are active, which is the cap. End one, or raise it in Settings (maxRuns in config.json).", counts.Active)
	}
	if run.ResumedSession != "" {
		if err := r.CheckSessionFree(run.Agent, run.ResumedSession); err != nil {
			return err
		}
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

// General gives the general settings as they are now, or as they were at the start while config.json has a fault.
func (r *Runner) General() config.General {
	general, err := r.Config.Dir.General()
	if err != nil {
		return r.Config.General
	}
	return general
}

// CheckSessionFree refuses an agent's session that an active run has open: two writers would tangle its history.
func (r *Runner) CheckSessionFree(agentID models.Optional, session string) error {
	holders, err := r.DB.SessionHolders(agentID, session)
	if len(holders) > 0 {
		return models.Conflict.Errorf("session_open", "This session is already open in run %s. Go on there, or end that run first.", holders[0])
	}
	return err
}
