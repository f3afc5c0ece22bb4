package agent_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"viewport/runner/agent"
)

func callOf(t testing.TB, a agent.Adapter, cwd, name string, input any) agent.Tool {
	t.Helper()
	hook := "PreToolUse"
	if a.ID() == "gemini" {
		hook = "BeforeTool"
	}
	payload, err := json.Marshal(map[string]any{"hook_event_name": hook, "cwd": cwd, "tool_name": name, "tool_input": input})
	must(t, err)
	ev, err := a.Parse(payload)
	must(t, err)
	return *ev.Tool
}

func patchOf(body string) map[string]string {
	return map[string]string{"command": "*** Begin Patch\n" + body + "\n*** End Patch\n"}
}

func TestPreviewPatch(t *testing.T) {
	codex, dir := adapter(t, "codex"), t.TempDir()
	must(t, writeFile(dir+"/f", "a\nx\nb\nx  \nend", 0o600))
	for body, want := range map[string]string{
		"*** Add File: sub/new\n+*** End Patch\n+":                  `sub/new="*** End Patch\n\n"`,
		"*** Delete File: f":                                        "f deleted",
		"*** Update File: f\n-x\n+y":                                `f="a\ny\nb\nx  \nend\n"`,
		"*** Update File: f\n@@ b\n-x\n+y\n":                        `f="a\nx\nb\ny\nend\n"`,
		"*** Update File: f\n@@\n+last\n@@\n-a":                     `f="x\nb\nx  \nend\nlast\n"`,
		"*** Update File: f\n*** Move to: g\n-end\n*** End of File": `f deleted g="a\nx\nb\nx  \n"`,
		"*** Add File: g\n+1\n*** Update File: g\n@@\n-1\n+2":       `g="2\n"`,
		"*** Update File: f\n-absent":                               `f: the lines from "absent" on are not in the file`,
		"*** Update File: absent\n-a":                               "absent: no such file",
	} {
		edits, err := codex.Preview(callOf(t, codex, dir, "apply_patch", patchOf(body)))
		var got []string
		if err != nil {
			got = append(got, err.Error())
		}
		for _, edit := range edits {
			if edit.Deletes {
				got = append(got, edit.Path+" deleted")
			} else {
				got = append(got, fmt.Sprintf("%s=%q", edit.Path, edit.After))
			}
		}
		equal(t, strings.ReplaceAll(strings.Join(got, " "), dir+"/", ""), want)
	}
}

func TestPreviewRefuses(t *testing.T) {
	claude, dir := adapter(t, "claude"), t.TempDir()
	must(t, writeFile(dir+"/twice", "a a", 0o600))
	must(t, writeFile(dir+"/huge", "", 0o600))
	must(t, os.Truncate(dir+"/huge", agent.MaxPreviewSize+1))
	for _, c := range [][3]string{
		{"twice", "a", "2 times"}, {"twice", "b", "not in the file"}, {"twice", "", "exists"}, {".", "a", "not a regular file"}, {"huge", "a", "16 MiB"},
	} {
		_, err := claude.Preview(callOf(t, claude, dir, "Edit", map[string]string{"file_path": c[0], "old_string": c[1]}))
		failsWith(t, err, c[2])
	}
	write := callOf(t, claude, dir, "Write", map[string]string{"file_path": "new"})
	_, err := claude.Rewrite(write, []agent.FileEdit{{Path: dir + "/other"}})
	failsWith(t, err, "does not change")
	_, err = claude.Rewrite(write, []agent.FileEdit{{Path: dir + "/new", After: []byte{0xe9}}})
	failsWith(t, err, "not UTF-8")
	_, err = claude.WithCommand(write, "ls")
	failsWith(t, err, "runs no command")
}

func TestRewriteYieldsTheWantedContent(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a: b.txt")
	line := rapid.SampledFrom([]string{"\n", "a\n", " a\n", "+b\n", "@@\n", "*** End Patch\n", "漢 \"$&\"\n"})
	must(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(r *rapid.T) {
		must(t, writeFile(path, "old\n"+strings.Join(rapid.SliceOf(line).Draw(r, "before"), ""), 0o600))
		want := strings.Join(rapid.SliceOf(line).Draw(r, "after"), "")
		edit := map[string]string{"file_path": path, "old_string": "old", "new_string": "new"}
		for _, c := range []struct {
			id, tool string
			input    any
		}{
			{"claude", "Edit", edit}, {"gemini", "replace", edit},
			{"claude", "Write", map[string]string{"file_path": path, "content": "new"}},
			{"codex", "apply_patch", patchOf("*** Update File: a: b.txt\n-old\n+new")},
		} {
			a := adapter(t, c.id)
			tool := callOf(t, a, dir, c.tool, c.input)
			edits, err := a.Preview(tool)
			must(t, err)
			edits[0].After = []byte(want)
			input, err := a.Rewrite(tool, edits)
			must(t, err)
			rewritten := callOf(t, a, dir, c.tool, input)
			edits, err = a.Preview(rewritten)
			if err != nil || string(edits[0].After) != want || rewritten.Key != tool.Key {
				r.Fatalf("%s: %s gives %+v, %v", c.id, input, edits, err)
			}
		}
	})
}
