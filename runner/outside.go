package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/runner/hold"
	"viewport/runner/proc"
	"viewport/runner/workspace"
)

// Session is an agent's session that was started outside Viewport.
type Session struct {
	Agent   string  `json:"agent"`
	ID      string  `json:"sessionId"`
	Cwd     string  `json:"cwd"`
	Process proc.ID `json:"process"`
	Review  bool    `json:"review"`
	// Environ is the agent's environment, of which the run keeps what it keeps of any other.
	Environ []string `json:"environ"`
}

// marker is a file in the folder of the session's run, by which its hooks find that with no call to the server.
func (s Session) marker() string {
	return fmt.Sprintf("session-%.12x", sha256.Sum256([]byte(s.Agent+" "+s.ID)))
}

// RunID gives the session's active run, if it has one.
func (s Session) RunID(dir config.Dir) (id string, ok bool) {
	runs, _ := os.ReadDir(dir.Run("")) // no folder, no runs
	for _, run := range runs {
		if _, err := os.Stat(filepath.Join(dir.Run(run.Name()), s.marker())); err == nil && hold.Listening(dir.Run(run.Name())) {
			return run.Name(), true
		}
	}
	return "", false
}

// Follow gives a session's run, which it makes if there is none. That run's holder has no command, and only takes reports.
func (r *Runner) Follow(ctx context.Context, session Session) (*models.Run, error) {
	adapter, known := agent.ByID(session.Agent)
	if !known || session.ID == "" || !filepath.IsAbs(session.Cwd) || !session.Process.Alive() {
		return nil, models.Invalid.Errorf("bad_session", "A session needs a known agent, an id, an absolute cwd and a living process.")
	}
	r.following.Lock()
	defer r.following.Unlock()
	if id, ok := session.RunID(r.Config.Dir); ok {
		return r.DB.Run(id)
	}
	cwd, err := startFolder(session.Cwd)
	if err != nil {
		return nil, err
	}
	env := environment{}
	for _, entry := range session.Environ {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	run := OutsideRun(ctx, adapter.ID(), cwd)
	run.Agent, run.Review, run.PID = models.Optional(adapter.ID()), session.Review, session.Process.PID
	run.EnvKeys, run.Secrets, run.Task = env.keys(), env.secrets(r.Key), env.task()
	defer r.beginLaunch(run.ID)()
	if err := r.admit(run); err != nil {
		return nil, err
	}
	defer r.Feed.Publish(feed.Run, run.ID)
	if err := r.holdSession(ctx, run, session); err != nil {
		return nil, errors.Join(err, r.fail(run, err))
	}
	err = r.DB.UpdateRun(run.ID, *run, "HolderPID")
	r.supervise(run, nil)
	return run, err
}

// OutsideRun describes a run that a program started outside Viewport is to get.
func OutsideRun(ctx context.Context, program, cwd string) *models.Run {
	place := workspace.Locate(ctx, cwd)
	return &models.Run{
		ID: newID(), Name: program, Command: program, Cwd: cwd, Workspace: place.Root, Branch: models.Optional(place.Branch),
		Runner: models.RunnerHook, PipedInput: true, Status: models.Running, EnvKeys: []string{}, StartedAt: models.Now(),
	}
}

func (r *Runner) holdSession(ctx context.Context, run *models.Run, session Session) error {
	if err := os.MkdirAll(r.agentDir(run.ID), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(r.Config.Dir.Run(run.ID), session.marker()), nil, 0o600); err != nil {
		return err
	}
	if err := r.Prepare(ctx, run); err != nil {
		return err
	}
	started, err := r.startHolder(run, hold.Spec{Outside: &session.Process, Cols: defaultCols, Rows: defaultRows})
	run.HolderPID = started.HolderPID
	return err
}
