package review

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"viewport/runner"
	"viewport/runner/agent"
	"viewport/runner/hold"
)

const (
	// hookPatience is the longest that a tool waits for a snapshot.
	hookPatience = 20 * time.Second
	// personPatience ends well before the agent's own time-out, after which the tool would run.
	personPatience = agent.HookTimeout - 10*time.Minute

	reviewAttempts, reviewRetryAfter = 4, 500 * time.Millisecond
)

// ErrUnreadable is the failure of a hook in review mode that cannot tell what it was called for. It must block the tool.
var ErrUnreadable = errors.New("review mode blocked this, because Viewport cannot read it")

// waits reports whether the hook for an event holds its agent until the tracker has handled it.
// A tool that can write waits, so that the snapshot of the turn's start comes first.
func waits(ev agent.Event) bool { return ev.Kind == agent.ToolCall && ev.Tool.Writes() }

// reviewed reports whether review mode holds an event for a person. A tool that is not known may write, so it is held too.
func reviewed(ev agent.Event) bool { return waits(ev) }

// waitsBesideDialog reports whether the hook for an event can wait for a person at no cost, since the agent asks too.
func waitsBesideDialog(adapter agent.Adapter, ev agent.Event, piped bool) bool {
	return ev.Kind == agent.Permission && adapter.Traits().AnswersPermissionByHook && !piped
}

// CallHook is the hook command's side: it reports a payload to the run that the environment names, and gives
// what to print for the agent. With an error that is a denial of a call in review, and otherwise no opinion.
func CallHook(ctx context.Context, adapter agent.Adapter, stdin io.Reader) ([]byte, error) {
	runDir, inReview, piped := os.Getenv(runner.EnvRunDir), os.Getenv(runner.EnvReview) != "", os.Getenv(runner.EnvPiped) != ""
	payload, readErr := io.ReadAll(io.LimitReader(stdin, hold.MaxPayload+1))
	ev, err := adapter.Parse(payload)
	noOpinion := adapter.Answer(ev, agent.Answer{})
	switch err = errors.Join(readErr, err); {
	case inReview && err != nil:
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	case ev.Kind == agent.Offer:
		return noOpinion, nil
	case ev.Kind == agent.Verdict:
		return reportVerdict(ctx, adapter, ev, runDir, payload)
	case inReview && reviewed(ev):
		answer, err := awaitReview(ctx, runDir, payload)
		if err != nil {
			answer = adapter.Answer(ev, unreviewed("no person could decide on it ("+err.Error()+")"))
		}
		return answer, err
	case err != nil || runDir == "":
		return noOpinion, err
	}
	wait, patience := hold.NoWait, hookPatience
	if waitsBesideDialog(adapter, ev, piped) {
		wait, patience = hold.WaitAlways, personPatience
	} else if waits(ev) || carriesSteers(ev, piped) {
		wait = hold.WaitIfServed
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answer, err := hold.Report(ctx, runDir, payload, wait)
	if errors.Is(err, hold.ErrNoServer) {
		err = nil // the holder keeps the report for the next server
	}
	if len(answer) == 0 || bytes.Equal(answer, noOpinion) {
		answer = adapter.Answer(ev, agent.Answer{Context: takeNote(runDir, ev)})
	}
	return answer, err
}

// awaitReview waits for a decision, across restarts of the server.
func awaitReview(ctx context.Context, runDir string, payload []byte) ([]byte, error) {
	if runDir == "" {
		return nil, errors.New(runner.EnvRunDir + " is not set")
	}
	// An agent carries on when its hook dies of a signal.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, personPatience)
	defer cancel()
	for attempt := 1; ; attempt++ {
		answer, err := hold.Report(ctx, runDir, payload, hold.WaitAlways)
		if err == nil || ctx.Err() != nil || attempt == reviewAttempts {
			return answer, err
		}
		time.Sleep(reviewRetryAfter)
	}
}

func unreviewed(why string) agent.Answer {
	return agent.Answer{Decision: agent.Deny, Reason: "Viewport's review mode did not run this call, because " + why + "."}
}
