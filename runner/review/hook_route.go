package review

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/agent"
	"viewport/runner/client"
	"viewport/runner/config"
	"viewport/runner/hold"
	"viewport/runner/proc"
)

const (
	// followPatience is the longest that a session's first hook waits for its run.
	followPatience = 5 * time.Second
	// steersFlag is in the folder of a run from outside while steers wait. Without it, no hook waits to ask for one.
	steersFlag = "steers"
)

// route is the way from one hook call to its run.
type route struct {
	runDir   string // empty if there is no run to report to
	inReview bool
	// watched: the run's tracker reads the report, and so answers it.
	watched bool
	// takesSteers: text for the agent may come in the answer. headless: no dialog is up while a hook waits.
	takesSteers, headless bool
	outside               bool
}

// routeInside gives the route to the run that the environment names. It reports false if the hook is called outside any.
func routeInside(adapter agent.Adapter, installed bool) (route, bool) {
	runDir, piped := os.Getenv(runner.EnvRunDir), os.Getenv(runner.EnvPiped) != ""
	runAgent, told := os.LookupEnv(runner.EnvAgent)
	own := !told || runAgent == adapter.ID()
	switch {
	case runDir == "":
		return route{}, false
	case own && (!installed || adapter.Traits().NeedsInstall):
		return route{runDir: runDir, inReview: os.Getenv(runner.EnvReview) != "", watched: true, takesSteers: piped, headless: piped}, true
	case !hold.Listening(runDir):
		return route{}, false // the variables have outlived their run, as in a terminal multiplexer that it started
	case runAgent == "" && !installed:
		return route{runDir: runDir}, true
	}
	return route{}, true // the launch brought its own hooks, or this agent is a tool of another
}

// routeOutside gives the route to the run of an event's session, which it has the server make if need be.
func routeOutside(ctx context.Context, adapter agent.Adapter, ev agent.Event) (route, error) {
	to := route{inReview: reviewsOutside(), watched: true, outside: true, headless: agent.CallsHeadless(adapter, os.Getenv)}
	dir, err := config.FindDir()
	if err != nil || ev.SessionID == "" || ev.Kind == agent.Permission && to.headless {
		return to, err
	}
	session := runner.Session{Agent: adapter.ID(), ID: ev.SessionID, Cwd: ev.Cwd, Review: to.inReview}
	_, err = dir.Server()
	served := err == nil
	id, found := session.RunID(dir)
	if !found {
		if needed := startsRun(ev) || to.inReview && reviewed(ev); !served || !needed {
			return to, nil
		}
		if id, err = follow(ctx, dir, session); err != nil {
			return to, err
		}
	}
	_, err = os.Stat(filepath.Join(dir.Run(id), steersFlag))
	to.runDir, to.takesSteers, to.watched = dir.Run(id), err == nil, served
	return to, nil
}

// reviewsOutside reports whether the person asked for review mode. With a run's folder, the variable is that run's.
func reviewsOutside() bool {
	return os.Getenv(runner.EnvReview) != "" && os.Getenv(runner.EnvRunDir) == ""
}

// startsRun leaves out what agents go on reporting as they exit.
func startsRun(ev agent.Event) bool {
	return ev.SubagentID == "" && (ev.Kind == agent.SessionStart || ev.Kind == agent.Prompt || ev.Tool != nil)
}

func follow(ctx context.Context, dir config.Dir, session runner.Session) (runID string, err error) {
	ctx, cancel := context.WithTimeout(ctx, followPatience)
	defer cancel()
	if session.Process, err = proc.Caller(); err != nil {
		return "", err
	}
	if session.Environ = os.Environ(); session.Cwd == "" {
		session.Cwd, _ = os.Getwd() // the server refuses an empty one
	}
	var run models.Run
	err = client.New(dir).Call(ctx, http.MethodPost, "/api/sessions", session, &run)
	return run.ID, err
}

// flagSteers keeps steersFlag true. If it cannot be set, a steer stays queued, as its receipt says.
func (t *tracker) flagSteers() {
	path := filepath.Join(t.runner.Config.Dir.Run(t.runID), steersFlag)
	switch {
	case !t.run.Outside():
	case len(t.steers.queue) > 0:
		_ = os.WriteFile(path, nil, 0o600)
	default:
		_ = os.Remove(path)
	}
}
