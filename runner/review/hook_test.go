package review

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"viewport/runner"
	"viewport/runner/agent"
)

func TestReviewedCallIsDeniedWhenTimeRunsOut(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir) // a socket's path must be short
	silent, err := net.Listen("unix", "socket")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	t.Setenv(runner.EnvRunDir, dir)
	t.Setenv(runner.EnvReview, "1")
	for id, payload := range map[string]string{
		"claude": `{"hook_event_name":"PreToolUse","tool_name":"Write"}`,
		"codex":  `{"hook_event_name":"PreToolUse","tool_name":"Bash"}`,
		"gemini": `{"hook_event_name":"BeforeTool","tool_name":"unheard_of"}`,
	} {
		adapter, _ := agent.ByID(id)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		answer, err := CallHook(ctx, adapter, strings.NewReader(payload), false)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(string(answer), `"deny"`) {
			t.Errorf("%s: got %s, %v", id, answer, err)
		}
	}
}
