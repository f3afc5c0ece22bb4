package agent_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"viewport/runner/agent"
)

// The files in testdata were captured from the real agents under agenttest.
var update = flag.Bool("update", false, "rewrite the golden files")

var (
	realIDs   = []string{"claude", "codex", "gemini", "grok"}
	screenIDs = append([]string{"opencode", "pi"}, realIDs...)
)

func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o600))
	}
	equal(t, got, readFile(t, path))
}

func payloadsOf(t *testing.T, id string) []string {
	return slices.Collect(strings.Lines(readFile(t, filepath.Join("testdata", id, "hooks.jsonl"))))
}

func screensOf(t *testing.T, id string) map[string]agent.Screen {
	paths, err := filepath.Glob(filepath.Join("testdata", id, "*.screen"))
	must(t, err)
	screens := map[string]agent.Screen{}
	for _, path := range paths {
		lines := strings.Split(readFile(t, path), "\n")
		s := agent.Screen{Title: strings.TrimPrefix(lines[0], "title: "), Status: strings.TrimPrefix(lines[1], "status: "), Rows: lines[4:]}
		_, err := fmt.Sscanf(lines[2]+" "+lines[3], "paste: %t cursor: %d %d", &s.BracketedPaste, &s.CursorRow, &s.CursorCol)
		must(t, err)
		screens[strings.TrimSuffix(filepath.Base(path), ".screen")] = s
	}
	return screens
}

func TestParseCapturedPayloads(t *testing.T) {
	for _, id := range realIDs {
		var got strings.Builder
		for _, payload := range payloadsOf(t, id) {
			ev, err := adapter(t, id).Parse([]byte(payload))
			must(t, err)
			if ev.SessionID == "" || ev.Cwd == "" {
				t.Errorf("%s: no session or folder in %+v", id, ev)
			}
			fmt.Fprintf(&got, "%s: %s prompt=%.30q synthetic=%t message=%q background=%t\n", ev.Hook, ev.Kind, ev.Prompt, ev.Synthetic, ev.Message, ev.Background)
			if tool := ev.Tool; tool != nil {
				outcome, err := json.Marshal(tool.Outcome)
				must(t, err)
				fmt.Fprintf(&got, "\t%s key=%.6s command=%q files=%v questions=%v plan=%q grant=%q outcome=%s\n",
					tool.Kind, tool.Key, tool.Command, tool.Files, tool.Questions, tool.Plan, tool.SessionGrant, outcome)
			}
		}
		golden(t, filepath.Join("testdata", id, "events.golden"), got.String())
	}
}

func TestObserveCapturedScreens(t *testing.T) {
	for _, id := range screenIDs {
		var got strings.Builder
		screens := screensOf(t, id)
		for _, name := range slices.Sorted(maps.Keys(screens)) {
			seen := adapter(t, id).Observe(screens[name])
			fmt.Fprintf(&got, "%s: %s draft=%t interrupted=%t\n", name, seen.State, seen.Draft, seen.Interrupted)
			if seen.Dialog != nil {
				fmt.Fprintf(&got, "\t%s %q\n", seen.Dialog.Kind, seen.Dialog.Text)
				for _, option := range seen.Dialog.Options {
					fmt.Fprintf(&got, "\t%q %s [%s]\n", option.Keys, option.Label, option.Role)
				}
			}
		}
		golden(t, filepath.Join("testdata", id, "screens.golden"), got.String())
	}
}

// A terminal that does not answer Claude Code's probe gets no status reports.
func TestObserveClaudeWithoutStatus(t *testing.T) {
	claude := adapter(t, "claude")
	for name, s := range screensOf(t, "claude") {
		want := claude.Observe(s)
		s.Status = ""
		t.Run(name, func(t *testing.T) { equal(t, claude.Observe(s), want) })
	}
}

func TestObserveHalfDrawnScreens(t *testing.T) {
	var all []agent.Screen
	for _, id := range screenIDs {
		screens := screensOf(t, id)
		for _, name := range slices.Sorted(maps.Keys(screens)) {
			all = append(all, screens[name])
		}
	}
	must(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		for _, s := range all {
			from, to := rapid.IntRange(0, len(s.Rows)).Draw(t, "from"), rapid.IntRange(0, len(s.Rows)).Draw(t, "to")
			if from < to {
				s.Rows = s.Rows[from:to]
			} else {
				s.Rows = slices.Concat(s.Rows[:to], s.Rows[from:])
			}
			for _, a := range agent.All() {
				if seen := a.Observe(s); (seen.State == agent.Blocked) != (seen.Dialog != nil) {
					t.Fatalf("%s saw %+v", a.ID(), seen)
				}
			}
		}
	})
}

func TestObserveSuggestionIsNoDraft(t *testing.T) {
	s := screensOf(t, "claude")["ready"]
	s.Rows[s.CursorRow] = "❯\u00a0run the tests"
	equal(t, adapter(t, "claude").Observe(s).Draft, false)
	s.CursorCol = 15
	equal(t, adapter(t, "claude").Observe(s).Draft, true)
}
