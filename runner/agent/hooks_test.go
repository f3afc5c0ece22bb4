package agent_test

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"viewport/runner/agent"
)

func TestZeroAnswerIsNoOpinion(t *testing.T) {
	for _, id := range realIDs {
		a := adapter(t, id)
		for _, payload := range payloadsOf(t, id) {
			ev, err := a.Parse([]byte(payload))
			must(t, err)
			equal(t, string(a.Answer(ev, agent.Answer{})), "{}")
		}
	}
}

func TestParseBadPayloads(t *testing.T) {
	for _, a := range agent.All() {
		for _, payload := range []string{"", "[]", "{}", "null", `{"hook_event_name":1}`} {
			_, err := a.Parse([]byte(payload))
			failsWith(t, err, "read hook payload")
		}
		ev, err := a.Parse([]byte(`{"hook_event_name":"FromTheFuture"}`))
		must(t, err)
		equal(t, ev.Kind, agent.Other)
	}
	equal(t, callOf(t, adapter(t, "claude"), "/", "Bash", map[string]int{"command": 1}).Kind, agent.Shell)
}

func TestSessionGrantIsNeverSaved(t *testing.T) {
	claude := adapter(t, "claude")
	ev, err := claude.Parse([]byte(`{"hook_event_name":"PermissionRequest","tool_name":"Bash","permission_suggestions":[
		{"type":"addRules","behavior":"allow","rules":[{"toolName":"Bash"}],"destination":"localSettings"},
		{"type":"setMode","mode":"bypassPermissions","destination":"session"}]}`))
	must(t, err)
	equal(t, string(claude.Answer(ev, agent.Answer{Decision: agent.Allow, ForSession: true})),
		`{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow","updatedPermissions":`+
			`[{"behavior":"allow","destination":"session","rules":[{"toolName":"Bash"}],"type":"addRules"}]}}}`)
}

func TestGeminiShellOutcomes(t *testing.T) {
	for content, want := range map[string]agent.Outcome{
		"Output: Exit Code: 9\nfine\nProcess Group PGID: 5":    {ExitCode: new(0)},
		"Output: (empty)\nExit Code: 2\nProcess Group PGID: 5": {ExitCode: new(2), Failed: true},
		"Output: (empty)\nSignal: 9\nProcess Group PGID: 5":    {Failed: true},
		"Command is running in background. PID: 5":             {},
	} {
		payload, err := json.Marshal(map[string]any{
			"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_response": map[string]string{"llmContent": content},
		})
		must(t, err)
		ev, err := adapter(t, "gemini").Parse(payload)
		must(t, err)
		equal(t, *ev.Tool.Outcome, want)
	}
}

func TestCodexOutcomes(t *testing.T) {
	path := t.TempDir() + "/rollout.jsonl"
	line := `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"exec-1","status":"failed","exit_code":3}}}` + "\n"
	must(t, writeFile(path, line+line[:100], 0o600))
	outcomes, err := adapter(t, "codex").Outcomes(path)
	must(t, err)
	equal(t, outcomes, map[string]agent.Outcome{"exec-1": {ExitCode: new(3), Failed: true}})
	_, err = adapter(t, "codex").Outcomes(t.TempDir())
	failsWith(t, err, "not a regular file")
}

func TestTypeSendsTextOnlyAsPastes(t *testing.T) {
	piece := rapid.SampledFrom([]string{"\x1b[201~", "\u009b", "\r", "\n", "\x03", "!", "@a", `\`, " ", "漢", "\xff", strings.Repeat("é", 400)})
	must(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "text"), "")
		for _, a := range agent.All() {
			keys := a.Type(text)
			if strings.Trim(text, " \r\n") == "" {
				if keys != nil {
					t.Fatalf("%s types %q for a blank text", a.ID(), keys)
				}
				continue
			}
			typed := ""
			for _, key := range keys[:len(keys)-1] {
				inside, opens := strings.CutPrefix(string(key.Data), "\x1b[200~")
				inside, closes := strings.CutSuffix(inside, "\x1b[201~")
				if typed += inside; !opens || !closes {
					t.Fatalf("%s types %q", a.ID(), key.Data)
				}
			}
			acts := strings.ContainsFunc(typed, func(r rune) bool { return r != '\n' && unicode.IsControl(r) })
			if acts || typed[0] == '!' || !strings.HasSuffix(typed, " ") || !agent.SamePrompt(text, typed) || string(keys[len(keys)-1].Data) != "\r" {
				t.Fatalf("%s types %q", a.ID(), keys)
			}
		}
	})
}
