//go:build agents

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"viewport/runner/agent/agenttest"
	"viewport/runner/usage"
)

func TestRealAgentsUsageEqualsWhatWasServed(t *testing.T) {
	type facts struct {
		input, output, cacheRead, cacheWrite int64 // of each of the scripted model's replies
		instructions                         string
		subagents                            bool
	}
	for _, id := range slices.Concat(agenttest.IDs(), agenttest.PluginIDs()) {
		t.Run(id, func(t *testing.T) {
			per := map[string]facts{
				"claude": {100, 50, 3000, 200, "CLAUDE.md", true}, "codex": {100, 50, 3000, 0, "AGENTS.md", true}, "gemini": {100, 50, 3000, 0, "GEMINI.md", true},
				"opencode": {agenttest.ChatInput, agenttest.ChatOutput, agenttest.ChatCacheRead, 0, "", true},
				"pi":       {agenttest.ChatInput, agenttest.ChatOutput, agenttest.ChatCacheRead, 0, "", false},
			}[id]
			w := newAgentWorld(t, id)
			if per.instructions != "" {
				w.write(per.instructions, "Be brief.\n")
			}
			w.Model.Script("zebra-one", agenttest.Shell("ls no-such-file"), agenttest.Write("a.txt", "a\n"), agenttest.Say("Written."))
			w.Model.Script("zebra-two", agenttest.Say("No helpers."))
			if per.subagents {
				w.Model.Script("zebra-two", agenttest.Subagent("zebra-kid"), agenttest.Say("Delegated."))
				w.Model.Script("zebra-kid", agenttest.Shell("ls README.md"), agenttest.Say("Listed."))
			}
			run, term := w.launch()
			defer func() { t.Log(w.Model.Served(), w.ok("GET", run.api("/usage"), nil)) }()
			run.post("/steers", object{"text": "zebra-one", "mode": "send"})
			w.allowUntil(run, term, 1)
			firstTurn := w.Model.Served().Main
			run.post("/steers", object{"text": "zebra-two", "mode": "send"})
			w.allowUntil(run, term, 2)
			eventually(t, "the subagent's command", func() bool {
				w.allowInTerminal(term)
				return !per.subagents || strings.Contains(w.ok("GET", run.api("/calls"), nil), `"subject":"ls README.md","outcome":"done"`)
			})

			b := w.browse("/runs/" + run.id + "?tab=calls")
			wantServed := func(s usage.Statement, calls int64) bool {
				return s.State == usage.Available && s.Total.Calls == calls && *s.Total.Input == calls*per.input && *s.Total.Output == calls*per.output &&
					*s.Total.CacheRead == calls*per.cacheRead && s.Total.Tokens() == calls*(per.input+per.output+per.cacheRead+per.cacheWrite)
			}
			eventually(t, "the totals of the live run", func() bool { return wantServed(run.usage(""), w.Model.Served().Main) && run.get().Activity == "idle" })
			if !wantServed(run.usage("?turn=1"), firstTurn) {
				t.Errorf("the first turn had %d calls, not %s", firstTurn, js(run.usage("?turn=1")))
			}
			b.awaitText("#run-usage", fmt.Sprint(w.Model.Served().Main, " model calls"))
			eval[bool](b, `document.querySelectorAll("#calls .turn").forEach(d => d.open = true), true`)
			b.awaitText("#calls-of-1 .use", "exit 2")
			wantText(t, w.ok("GET", run.api("/calls"), nil), "No such file or directory")
			if per.subagents {
				b.awaitText(".subagent .use", "ls README.md")
			}
			if per.instructions != "" {
				b.awaitText("#instructions", per.instructions)
			}
			if id == "claude" { // which gives its own count as it exits
				w.say(term, w.Quit)
			} else {
				run.post("/kill", nil)
			}
			run.awaitEnd()
			served, s := w.Model.Served(), run.usage("")
			if !wantServed(s, served.Main) {
				t.Errorf("%d calls were served, not %s", served.Main, js(s))
			}
			if served.Side > 0 {
				b.awaitText("#run-usage", "Not counted: ")
			}
			if len(s.AgentTotals) > 0 {
				wantEqual(t, "the agent's own count", *s.AgentTotals[0].Output, (served.Main+served.Side)*per.output)
			}
			b.awaitText("#run-usage", fmt.Sprint(served.Main, " model calls"))
			b.shoot("calls-" + id)
		})
	}
}
