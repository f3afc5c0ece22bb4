package agent

import (
	"strings"
	"testing"
)

func TestResumeKeepsOptionsAndDropsThePrompt(t *testing.T) {
	for _, c := range []struct {
		line, resumed string
		headless      bool
	}{
		{"claude --verbose fix --disallowedTools Bash Edit --model=opus", "claude --resume S --verbose --disallowedTools Bash Edit --model=opus", false},
		{"claude -p fix --output-format json --resume OLD --new-option x", "claude --resume S --new-option x", true},
		{"claude -c -- -p", "claude --resume S", false},
		{"codex -p work -s read-only exec --json fix", "codex resume S -p work -s read-only", true},
		{"codex -m exec resume --last", "codex resume S -m exec", false},
		{"gemini -y fix -i more", "gemini --resume S -y", false},
		{"gemini -p fix -m pro", "gemini --resume S -m pro", true},
		{"grok --single fix --deny Bash", "grok --resume S --deny Bash", true},
		{"opencode run fix --agent plan --format json", "opencode --session S --agent plan", true},
		{"opencode --prompt run", "opencode --session S", false},
		{"pi -p fix -t read", "pi --session S -t read", true},
	} {
		args := strings.Fields(c.line)
		adapter, _ := Program(args[0])
		if got := strings.Join(Resume(adapter, args, "S"), " "); got != c.resumed || Headless(adapter, args) != c.headless {
			t.Errorf("%s: got %s, headless %v", c.line, got, Headless(adapter, args))
		}
	}
	for _, adapter := range Programs() {
		if !Resumes(adapter) {
			t.Errorf("%s cannot be resumed", adapter.ID())
		}
	}
}
