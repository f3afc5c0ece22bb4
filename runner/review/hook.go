package review

import (
	"context"
	"errors"
	"os"
	"time"

	"viewport/runner"
	"viewport/runner/agent"
	"viewport/runner/hold"
)

// hookPatience is the longest that a tool waits for a snapshot.
const hookPatience = 20 * time.Second

// waits reports whether the hook for an event holds its agent until the tracker has handled it.
// A tool that can write waits, so that the snapshot of the turn's start comes first.
func waits(ev agent.Event) bool { return ev.Kind == agent.ToolCall && writes(ev.Tool) }

// CallHook is the hook command's side: it reports a payload to the run whose folder is runDir,
// and gives what to print for the agent. That is an answer of no opinion if there is also an error.
func CallHook(ctx context.Context, adapter agent.Adapter, runDir string, payload []byte) ([]byte, error) {
	ev, err := adapter.Parse(payload)
	noOpinion := adapter.Answer(ev, agent.Answer{})
	if err != nil || runDir == "" {
		return noOpinion, err
	}
	wait := hold.NoWait
	if waits(ev) || carriesSteers(ev, os.Getenv(runner.EnvPiped) != "") {
		wait = hold.WaitIfServed
	}
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	answer, err := hold.Report(ctx, runDir, payload, wait)
	if errors.Is(err, hold.ErrNoServer) {
		err = nil // the holder keeps the report for the next server
	}
	if len(answer) == 0 {
		answer = noOpinion
	}
	return answer, err
}
