package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"strings"
	"time"
)

const (
	hookCalls   = 20
	hookPayload = `{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_use_id":"t","tool_input":{"command":"ls"}}`
)

// hookWork times the hook that holds a tool call until the server has stored it, beside a script that only posts it.
func hookWork() []work {
	s, sink := &session{}, ""
	return []work{{
		name: "A hook before a tool call", fixture: true,
		prepare: func(ctx context.Context, b *bench) error {
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
			sink, b.cleanups = server.URL, append(b.cleanups, server.Close)
			return s.startScripted(ctx, b)
		},
		contenders: []contender{
			{name: "Viewport", trial: func(ctx context.Context, b *bench) (time.Duration, error) {
				return perCall(func() *exec.Cmd {
					hook := b.command(ctx, b.viewport, "hook", "scripted")
					hook.Env = append(hook.Env, "VIEWPORT_RUN_DIR="+s.api.Dir.Run(path.Base(s.path)))
					return hook
				})
			}},
			{name: "bash + jq + curl", peer: true, needs: []string{"bash", "jq", "curl"}, trial: func(ctx context.Context, b *bench) (time.Duration, error) {
				return perCall(func() *exec.Cmd {
					return b.command(ctx, "bash", "-c", "jq -c '{tool_name, tool_input}' | curl -sf -d @- "+sink)
				})
			}},
		},
	}}
}

func perCall(hook func() *exec.Cmd) (time.Duration, error) {
	start := time.Now()
	for range hookCalls {
		cmd := hook()
		cmd.Stdin = strings.NewReader(hookPayload)
		if out, err := output(cmd); err != nil || strings.Contains(out, "viewport:") {
			return 0, errors.Join(err, errors.New(out))
		}
	}
	return time.Since(start) / hookCalls, nil
}
