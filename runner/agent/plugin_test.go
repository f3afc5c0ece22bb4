package agent_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"viewport/runner/agent"
)

func parsed(t testing.TB, id string, fields map[string]any) agent.Event {
	t.Helper()
	payload, err := json.Marshal(fields)
	must(t, err)
	ev, err := adapter(t, id).Parse(payload)
	must(t, err)
	return ev
}

func pluginCall(t testing.TB, id, dir, name, input string) agent.Tool {
	t.Helper()
	hook := map[string]string{"pi": "tool_call", "opencode": "tool.execute.before"}[id]
	return *parsed(t, id, map[string]any{"hook_event_name": hook, "cwd": dir, "tool_name": name, "tool_input": json.RawMessage(input)}).Tool
}

func TestPluginUsage(t *testing.T) {
	known := agent.ModelCall{ID: "c", Model: "m", State: agent.CallDone, Input: new(int64(800)), Output: new(int64(50)), CacheRead: new(int64(200)), CacheWrite: new(int64(0))}
	priced := known
	priced.Cost = new(0.5)
	for _, c := range []struct {
		id, hook, message string
		want              agent.ModelCall
	}{
		{"pi", "message_end", `{"model":"alias","responseModel":"m","usage":{"input":800,"output":50,"reasoning":10,"cacheRead":200,"cost":{"total":0.5}}}`, priced},
		{"pi", "message_end", `{"model":"m","usage":{"input":800,"output":50,"cacheRead":200,"cost":{"total":0}}}`, known},
		{"pi", "message_end", `{"model":"m","stopReason":"aborted","usage":{"input":0}}`, agent.ModelCall{ID: "c", Model: "m", State: agent.CallFailed}},
		{"pi", "message_start", `{"model":"m"}`, agent.ModelCall{ID: "c", Model: "m", State: agent.CallStarted}},
		{"opencode", "message.updated", `{"id":"c","modelID":"m","cost":0.5,"time":{"completed":1},"tokens":{"input":800,"output":40,"reasoning":10,"cache":{"read":200}}}`, priced},
		{"opencode", "message.updated", `{"id":"c","modelID":"m","time":{"completed":1},"error":{"name":"APIError"}}`, agent.ModelCall{ID: "c", Model: "m", State: agent.CallFailed}},
		{"opencode", "message.updated", `{"id":"c","modelID":"m","time":{"created":1}}`, agent.ModelCall{ID: "c", Model: "m", State: agent.CallStarted}},
	} {
		ev := parsed(t, c.id, map[string]any{"hook_event_name": c.hook, "call_id": "c", "message": json.RawMessage(c.message)})
		equal(t, ev.Usage, []agent.ModelCall{c.want})
	}
}

func TestPluginStops(t *testing.T) {
	for _, c := range []struct {
		id, payload string
		kind        agent.Kind
		failure     string
	}{
		{"pi", `{"hook_event_name":"agent_settled","message":{"stopReason":"error","errorMessage":"400"}}`, agent.Stop, "400"},
		{"pi", `{"hook_event_name":"agent_settled","aborted":true}`, agent.Interrupt, ""},
		{"opencode", `{"hook_event_name":"session.idle","error":{"name":"APIError","data":{"message":"400"}}}`, agent.Stop, "400"},
		{"opencode", `{"hook_event_name":"session.idle","error":{"name":"MessageAbortedError"}}`, agent.Interrupt, ""},
		{"opencode", `{"hook_event_name":"session.idle","agent_id":"child"}`, agent.SubagentStop, ""},
		{"grok", `{"hookEventName":"stop","reason":"shutdown"}`, agent.Other, ""},
		{"grok", `{"hookEventName":"stop_failure","error":"rate_limit"}`, agent.Stop, "rate_limit"},
	} {
		ev, err := adapter(t, c.id).Parse([]byte(c.payload))
		must(t, err)
		equal(t, ev.Kind, c.kind)
		equal(t, ev.Failure, c.failure)
	}
}

func TestPluginLaunch(t *testing.T) {
	for line, want := range map[string]bool{"pi": true, "pi --model list": true, "pi install x": false, "opencode serve": true, "opencode models": false, "grok -p hi": true, "grok login": false} {
		_, got := agent.Detect(strings.Fields(line))
		equal(t, got, want)
	}
	for _, args := range [][]string{{"opencode", "--pure"}, {"opencode", "attach", "x"}, {"opencode", "run", "--attach=x"}, {"grok"}} {
		l := launchOf(t, args...)
		l.Review, l.Env = true, []string{"HOME=" + t.TempDir()}
		_, err := adapter(t, args[0]).Launch(l)
		failsWith(t, err, "review mode needs")
	}

	l := launchOf(t, "opencode")
	l.Env = []string{`OPENCODE_CONFIG_CONTENT={"model":"m","plugin":[["own",{"a":1}]]} // mine`}
	got, err := adapter(t, "opencode").Launch(l)
	must(t, err)
	want := `OPENCODE_CONFIG_CONTENT={"model":"m","plugin":[["own",{"a":1}],"file://` + l.Dir + `/plugins/opencode/viewport.js"]}`
	equal(t, slices.Contains(got.Env, want), true)
	l.Env = []string{"OPENCODE_CONFIG_CONTENT={"}
	_, err = adapter(t, "opencode").Launch(l)
	failsWith(t, err, "read OPENCODE_CONFIG_CONTENT")
}

func TestOpenCodeInboxIsOnlyThatOfTheReportingProcess(t *testing.T) {
	poster := adapter(t, "opencode").(agent.Poster)
	for own, want := range map[string]bool{"http://127.0.0.1:4096/": true, "http://127.0.0.1:4097/": false, "http://localhost:4096/": false, "": false} {
		inbox := poster.Inbox(agent.Event{SessionID: "s", Mode: "plan", Server: own}, func(string) string { return "http://localhost:4096" })
		equal(t, inbox != nil, want)
	}
}

func TestPluginRewriteYieldsTheWantedContent(t *testing.T) {
	dir := t.TempDir()
	must(t, flag.Set("rapid.seed", "1"))
	lines := rapid.SliceOf(rapid.SampledFrom([]string{"one\n", "two\n", "\t漢\n", "\n", "$&\n"}))
	rapid.Check(t, func(r *rapid.T) {
		must(t, writeFile(filepath.Join(dir, "a"), strings.Join(lines.Draw(r, "before"), "")+"old\n", 0o600))
		want := strings.Join(lines.Draw(r, "after"), "") + "end\n"
		for _, c := range [][3]string{
			{"pi", "write", `{"path":"a","content":"new"}`},
			{"pi", "edit", `{"path":"a","edits":[{"oldText":"old","newText":"new"}]}`},
			{"opencode", "write", `{"filePath":"a","content":"new"}`},
			{"opencode", "edit", `{"filePath":"a","oldString":"old","newString":"new"}`},
			{"opencode", "apply_patch", `{"patchText":"*** Begin Patch\n*** Update File: a\n@@\n-old\n+new\n*** End Patch"}`},
		} {
			a, tool := adapter(t, c[0]), pluginCall(t, c[0], dir, c[1], c[2])
			edits, err := a.Preview(tool)
			must(t, err)
			edits[0].After = []byte(want)
			tool.Input, err = a.Rewrite(tool, edits)
			must(t, err)
			edits, err = a.Preview(tool)
			must(t, err)
			equal(t, string(edits[0].After), want)
		}
	})
}

func TestPiEditorKeepsTabsAndEdges(t *testing.T) {
	for _, c := range [][3]string{
		{"\n\ta\tb\r\n\tc\r\n", "a    b\n    c", ""},
		{"if {\n\ta\tb\n}\n", "if {\n    a    b\n        new\n}", "if {\n\ta\tb\n\t\tnew\n}\n"},
		{"  a\r\n    b\r\n", "a\n    c", "  a\r\n    c\r\n"},
	} {
		verdict := parsed(t, "pi", map[string]any{
			"hook_event_name": "review_answer", "tool_name": "write", "tool_input": map[string]string{"content": c[0]}, "choice": "Edit", "texts": c[1:2],
		}).Verdict
		var input struct{ Content string }
		if verdict.Input != nil {
			must(t, json.Unmarshal(verdict.Input, &input))
		}
		equal(t, verdict.Decision, agent.Allow)
		equal(t, input.Content, c[2])
	}
}

func TestPiJournal(t *testing.T) {
	dir := t.TempDir()
	must(t, writeFile(filepath.Join(dir, "a"), "one\nsame\ntwo\nsame too\n", 0o600))
	tool := pluginCall(t, "pi", dir, "write", `{"path":"a","content":"ONE\nsame\nTWO\nsame too\nlast\n"}`)
	answer := agent.Answer{Decision: agent.Allow, Input: json.RawMessage(`{"path":"a","content":"one\nsame\nmine\nsame too\nlast\n"}`)}
	must(t, adapter(t, "pi").(agent.Journal).Record(dir, tool, answer))
	_, got, _ := strings.Cut(readFile(t, filepath.Join(dir, ".pi/diff-review/decisions.jsonl")), `Z",`)
	equal(t, got, `"toolName":"write","path":"a","action":"partially-applied",`+
		`"summary":{"accepted":2,"denied":2,"edited":1,"added":3,"removed":2,"changedRows":5},"decisions":[`+
		`{"kind":"removed","oldLine":1,"decision":"deny","edited":false},{"kind":"added","newLine":1,"decision":"deny","edited":false},`+
		`{"kind":"removed","oldLine":3,"decision":"accept","edited":false},{"kind":"added","newLine":3,"decision":"edit","edited":true},`+
		`{"kind":"added","newLine":5,"decision":"accept","edited":false}]}`+"\n")
}

func TestPiJournalFollowsNoLink(t *testing.T) {
	for _, name := range []string{".pi", ".pi/diff-review", ".pi/diff-review/decisions.jsonl", ".pi/diff-review/latest.md"} {
		for _, inside := range []bool{true, false} {
			dir, other := t.TempDir(), t.TempDir()
			if inside {
				other = filepath.Join(dir, "src")
			}
			must(t, writeFile(filepath.Join(other, "file"), "precious", 0o600))
			link, target := filepath.Join(dir, name), other
			if strings.Count(name, "/") == 2 {
				target += "/file"
			}
			target, err := filepath.Rel(filepath.Dir(link), target)
			must(t, err)
			must(t, os.MkdirAll(filepath.Dir(link), 0o700))
			must(t, os.Symlink(target, link))

			tool := pluginCall(t, "pi", dir, "write", `{"path":"a","content":"x"}`)
			failsWith(t, adapter(t, "pi").(agent.Journal).Record(dir, tool, agent.Answer{Decision: agent.Deny}), "is a link")
			entries, err := os.ReadDir(other)
			must(t, err)
			equal(t, len(entries), 1)
			equal(t, readFile(t, filepath.Join(other, "file")), "precious")
		}
	}
}
