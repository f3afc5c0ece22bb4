package review

import (
	"encoding/json"
	"strings"
	"testing"

	"viewport/runner/agent"
)

func TestDialogIsMatchedOnlyToItsOwnCall(t *testing.T) {
	shell := func(command string) *agent.Tool {
		return &agent.Tool{Kind: agent.Shell, Command: command, Input: json.RawMessage(command)}
	}
	write := func(path, content string) *agent.Tool {
		return &agent.Tool{Kind: agent.Write, Files: []agent.File{{Path: path}}, Input: json.RawMessage(content)}
	}
	tall := strings.Repeat("echo line\n", 80)
	for name, c := range map[string]struct {
		text  string
		calls []*agent.Tool
		want  int
	}{
		"wrapped":                {"Run?\n$ touch a; ec\n│ ho b", []*agent.Tool{shell("touch b"), shell("touch a; echo b")}, 1},
		"one inside the other":   {"$ touch a; rm b", []*agent.Tool{shell("touch a"), shell("touch a; rm b")}, 1},
		"one quoting the other":  {"Reason: like ls -la src\n$ rm b", []*agent.Tool{shell("ls -la src"), shell("rm b")}, -1},
		"another command":        {"$ rm b", []*agent.Tool{shell("touch a")}, -1},
		"only its start shown":   {"$ touch x\n" + tall[:70] + "[… 67 lines]", []*agent.Tool{shell("touch x\n" + tall)}, 0},
		"two with the same end":  {"55 hidden\n" + tall[:70], []*agent.Tool{shell("touch x\n" + tall), shell("rm x\n" + tall)}, -1},
		"the same call twice":    {"$ make", []*agent.Tool{shell("make"), shell("make")}, 0},
		"a file":                 {"Writing to b.txt", []*agent.Tool{write("/p/a.go", "1"), write("/p/b.txt", "2")}, 1},
		"two writes to one file": {"Writing to b.txt", []*agent.Tool{write("/p/b.txt", "1"), write("/p/b.txt", "2")}, -1},
	} {
		dialog := &agent.Dialog{Kind: agent.PermissionDialog, Text: c.text}
		if got := bestMatch(dialog, c.calls, func(tool *agent.Tool) *agent.Tool { return tool }); got != c.want {
			t.Errorf("%s: matched %d, want %d", name, got, c.want)
		}
	}
}
