package review

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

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

// CallHook is the hook command's side: it reports a payload to the run that the environment names, or else to that
// of its session, and gives what to print for the agent. With an error that is a denial of a call in review, and
// otherwise no opinion. Installed says that the hook comes from the user's own settings.
func CallHook(ctx context.Context, adapter agent.Adapter, stdin io.Reader, installed bool) ([]byte, error) {
	payload, readErr := io.ReadAll(io.LimitReader(stdin, hold.MaxPayload+1))
	ev, err := adapter.Parse(payload)
	err = errors.Join(readErr, err)
	noOpinion := adapter.Answer(ev, agent.Answer{})
	to, inside := routeInside(adapter, installed)
	if inside && to.runDir == "" || installed && agent.Borrowed(adapter, os.Getenv) || err == nil && ev.Kind == agent.Offer {
		return noOpinion, nil
	}
	if err != nil && (to.inReview || reviewsOutside()) {
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	if err == nil && !inside {
		to, err = routeOutside(ctx, adapter, ev)
	}
	switch {
	case ev.Kind == agent.Verdict && to.runDir != "":
		return reportVerdict(ctx, adapter, ev, to.runDir, payload)
	case to.inReview && (reviewed(ev) || ev.Kind == agent.Verdict):
		var answer []byte
		if err == nil {
			answer, err = awaitReview(ctx, to.runDir, payload)
		}
		if err != nil {
			answer = adapter.Answer(ev, unreviewed("no person could decide on it ("+err.Error()+")"))
		}
		return answer, err
	case err != nil || to.runDir == "":
		return noOpinion, err
	}
	wait, patience := to.wait(adapter, ev)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answer, err := hold.Report(ctx, to.runDir, payload, wait)
	// The holder keeps a report for the next server, and a session may well go on reporting as it ends.
	if errors.Is(err, hold.ErrNoServer) || to.outside && errors.Is(err, hold.ErrEnded) {
		err = nil
	}
	if len(answer) == 0 || bytes.Equal(answer, noOpinion) {
		answer = adapter.Answer(ev, agent.Answer{Context: takeNote(to.runDir, ev)})
	}
	return answer, err
}

func (to route) wait(adapter agent.Adapter, ev agent.Event) (hold.Wait, time.Duration) {
	switch {
	case to.outside && ev.Kind == agent.SessionEnd && ev.SubagentID == "":
		return hold.Last, hookPatience
	case to.watched && waitsBesideDialog(adapter, ev, to.headless):
		return hold.WaitAlways, personPatience
	case to.watched && (waits(ev) || carriesSteers(ev, to.takesSteers)):
		return hold.WaitIfServed, hookPatience
	}
	return hold.NoWait, hookPatience
}

// awaitReview waits for a decision, across restarts of the server.
func awaitReview(ctx context.Context, runDir string, payload []byte) ([]byte, error) {
	if runDir == "" {
		return nil, errors.New("no Viewport server follows this session")
	}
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
