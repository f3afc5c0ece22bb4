package runner

import (
	"slices"
	"testing"
)

func TestOnlyAPlainCallOfAnAgentSkipsTheShell(t *testing.T) {
	env := environment{"MODEL": "opus", "HOME": "/home/dev"}
	for command, direct := range map[string][]string{
		`claude --model $MODEL "fix it"`: {"claude", "--model", "opus", "fix it"},
		`~/bin/codex`:                    {"/home/dev/bin/codex"},
		`claude -p hi | tee log`:         nil,
		`claude > log`:                   nil,
		`claude "$(cat prompt)"`:         nil,
		`claude; claude`:                 nil,
		`claude --version`:               nil,
		`ls -l`:                          nil,
	} {
		want := direct
		if want == nil {
			want = []string{"/bin/sh", "-c", command}
		}
		if got, _, err := commandLine(Launch{Command: command}, env); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", command, got, err)
		}
	}
}
