//go:build agents

package agent_test

import (
	"flag"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"viewport/runner/agent/agenttest"
)

// Preview has to foresee what Codex's own apply_patch does, and Rewrite to be
// understood by it.
func TestRealCodexPatches(t *testing.T) {
	a, codex := agenttest.New(t, "codex"), adapter(t, "codex")
	path := a.Project + "/f"
	must(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(r *rapid.T) {
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "ending")
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", " a", "b ", "", "+c"}), 2, 7).Draw(r, "lines")
		before := strings.Join(lines, ending) + rapid.SampledFrom([]string{ending, "z"}).Draw(r, "end")
		body := "*** Update File: f\n@@"
		for _, line := range lines[rapid.IntRange(0, len(lines)-1).Draw(r, "from"):] {
			if rapid.Bool().Draw(r, "loose") {
				line = strings.TrimSpace(line)
			}
			body += "\n" + rapid.SampledFrom([]string{" ", "-", "+new\n ", "+\n-", "+x\n@@\n ", "+y\n@@ a\n-"}).Draw(r, "mark") + line
		}
		apply := func(input any) string {
			must(t, writeFile(path, before, 0o600))
			cmd := exec.Command(a.Args[0], "--codex-run-as-apply-patch", callOf(t, codex, a.Project, "Bash", input).Command)
			cmd.Dir, cmd.Env = a.Project, a.Env
			if cmd.Run() != nil {
				return "refused"
			}
			return readFile(t, path)
		}

		must(t, writeFile(path, before, 0o600))
		tool := callOf(t, codex, a.Project, "apply_patch", patchOf(body))
		edits, err := codex.Preview(tool)
		want := "refused"
		if err == nil {
			want = string(edits[0].After)
		}
		if got := apply(tool.Input); got != want {
			r.Fatalf("%q on %q gives %q, not %q", body, before, got, want)
		}
		if err == nil {
			want = "mine" + ending + want
			edits[0].After = []byte(want)
			input, err := codex.Rewrite(tool, edits)
			must(t, err)
			if got := apply(input); got != want {
				r.Fatalf("%s on %q gives %q, not %q", input, before, got, want)
			}
		}
	})
}
