package launcher

import (
	"context"
	"maps"
	"strings"
	"syscall"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/agent"
	"viewport/runner/login"
)

// Repeat is an earlier run, made ready to start again.
type Repeat struct {
	Earlier *models.Run
	Resumes bool
	Cwd     string
	// Unrestored names the variables that the new run will lack, or may have with another value.
	Unrestored []string

	launch runner.Launch
}

// CanResume reports whether a run may have left a session to resume. PlanResume knows for sure.
func CanResume(run *models.Run) bool {
	adapter, ok := agent.ByID(string(run.Agent))
	return ok && agent.Resumes(adapter) && !run.Active() && (run.HooksSeen || run.ResumedSession != "")
}

// PlanRerun makes ready a new run with the command, folder, first prompt and modes of an earlier one.
func (l *Launcher) PlanRerun(ctx context.Context, id string) (*Repeat, error) {
	run, err := l.Runner.DB.Run(id)
	if err != nil {
		return nil, err
	}
	if run.Origin == nil {
		return nil, models.Conflict.Errorf("not_launched", "Viewport did not start run %s, so it does not know its command line.", id)
	}
	return l.plan(ctx, run, runner.Launch{Cwd: run.Origin.Cwd, Prompt: run.Origin.Prompt, Worktree: run.Origin.Worktree})
}

// PlanResume makes ready a new run that opens an ended run's session, in the very folder where it was.
func (l *Launcher) PlanResume(ctx context.Context, id string) (*Repeat, error) {
	run, err := l.Runner.DB.Run(id)
	if err != nil {
		return nil, err
	}
	if run.Active() {
		return nil, models.Conflict.Errorf("active", "Run %s is still %s, so its session is open there.", id, run.Status)
	}
	// Ending the run of an outside session leaves its agent alone.
	if run.Outside() && run.PID > 0 && syscall.Kill(run.PID, 0) == nil {
		return nil, models.Conflict.Errorf("session_open",
			"The agent (process %d) may still have this session open in its own terminal. End it there first.", run.PID)
	}
	session := run.ResumedSession
	if tracking, err := l.Runner.DB.Tracking(id); err == nil && tracking.SessionID != "" {
		session = tracking.SessionID
	} else if err != nil && !models.NotFound.Is(err) {
		return nil, err
	}
	// An id comes from the agent, and must not pass for an option.
	if !CanResume(run) || session == "" || strings.HasPrefix(session, "-") {
		return nil, models.Conflict.Errorf("no_session", "No agent reported a session in run %s, so there is none to resume. Run it again instead.", id)
	}
	if err := l.Runner.CheckSessionFree(run.Agent, session); err != nil {
		return nil, err
	}
	return l.plan(ctx, run, runner.Launch{Cwd: run.Cwd, Resumes: run, Session: session})
}

// plan adds what running again and resuming have in common.
func (l *Launcher) plan(ctx context.Context, run *models.Run, launch runner.Launch) (_ *Repeat, err error) {
	launch.Name, launch.Review, launch.Env = run.Name, run.Review, map[string]string{}
	if origin := run.Origin; origin == nil {
		launch.Args = []string{string(run.Agent)}
	} else {
		launch.Command, launch.Preset, launch.EnvFile = origin.Command, origin.Preset, origin.EnvFile
		for _, arg := range origin.Args {
			launch.Args = append(launch.Args, string(arg))
		}
	}
	if launch.Preset != "" {
		preset, err := l.Presets.find(launch.Preset)
		if err != nil && !models.NotFound.Is(err) {
			return nil, err
		}
		maps.Copy(launch.Env, preset.Env)
	}
	if run.Task != "" {
		launch.Env[runner.EnvTask] = string(run.Task)
	}
	if launch.Environ, err = login.Read(ctx, l.Runner.Executable); err != nil {
		return nil, err
	}
	unrestored, err := l.Runner.Unrestored(ctx, run, launch)
	return &Repeat{Earlier: run, Resumes: launch.Resumes != nil, Cwd: launch.Cwd, Unrestored: unrestored, launch: launch}, err
}

// StartRepeat starts what was planned. Of two that resume one session at once, one is refused.
func (l *Launcher) StartRepeat(ctx context.Context, repeat *Repeat, by models.Device) (*models.Run, error) {
	return l.Start(ctx, repeat.launch, by)
}

// Command is the command line that began the earlier run's session.
func (r *Repeat) Command() string { return r.launch.Command + runner.Quote(r.launch.Args) }
