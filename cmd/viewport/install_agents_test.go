//go:build agents

package main

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
	"viewport/runner/install/target"
)

// promptOutside types a prompt into an agent that runs in the user's own terminal.
func (w agentWorld) promptOutside(term *terminal, text string) {
	w.t.Helper()
	adapter, _ := agent.ByID(w.id)
	eventually(w.t, "the agent's input box", func() bool { return w.observe(term).State == agent.Ready })
	keys := adapter.Type(text)
	for _, key := range keys[:len(keys)-1] {
		term.send(string(key.Data))
	}
	term.await(text)
	time.Sleep(300 * time.Millisecond) // an Enter that follows a paste at once is taken for part of it
	term.send("\r")
}

func TestRealInstalledClaudeGivesCardsAndApprovals(t *testing.T) {
	w := newAgentWorld(t, "claude")
	w.Model.Script("zebra-one", agenttest.Write("no.txt", "no\n"), agenttest.Write("yes.txt", "yes\n"), agenttest.Escalated("touch local.txt"), agenttest.Say("Done."))
	w.Model.Script("zebra-steer", agenttest.Say("Steered."))
	w.Model.Script("zebra-headless", agenttest.Write("headless.txt", "no\n"), agenttest.Say("Refused."))
	settings := w.ReadSettings()
	w.viewport("install", "claude")
	term := w.terminal(w.Args[0], w.Args[1:]...)
	w.promptOutside(term, "zebra-one")
	run := w.awaitRuns(1)
	w.ruleOn(w.awaitApproval("no.txt"), "deny", "reason", "Not that one.")
	w.ruleOn(w.awaitApproval("yes.txt"), "allow")
	local := w.awaitApproval("local.txt")
	run.steer(models.SteerAfterTurn, "zebra-steer")
	term.await("touch local.txt")
	wantEqual(t, "the turn", filesOf(w.allowUntil(run, term, 1)), "added shell local.txt, added write yes.txt")
	w.awaitApprovalState(local, models.ApprovalElsewhere)
	w.awaitModelText("Not that one.")
	w.awaitModelText("zebra-steer")
	run.awaitTurn(2)
	w.promptOutside(term, w.Quit)
	run.awaitEnd()

	// With no dialog of its own, it must not start waiting for one in Viewport.
	out, err := w.command(w.Args[0], slices.Concat(w.Args[1:], []string{"-p", "zebra-headless"})...).CombinedOutput()
	must(t, err)
	wantText(t, string(out), "Refused.")
	w.awaitRuns(2).awaitEnd()

	w.viewport("uninstall", "claude")
	wantEqual(t, "the settings are as they were", maps.Equal(settings, w.ReadSettings()), true)
}

func TestRealInstalledAgentsReportOnce(t *testing.T) {
	for _, id := range slices.DeleteFunc(target.All(), func(id string) bool { return id == target.Neovim }) {
		t.Run(id, func(t *testing.T) {
			w := newAgentWorld(t, id)
			for _, name := range []string{"outside", "inside"} {
				w.Model.Script("zebra-"+name, agenttest.Write(name+".txt", "yes\n"), agenttest.Say("Done."))
			}
			w.Model.Script("zebra-review", agenttest.Write("denied.txt", "no\n"), agenttest.Say("Done."))
			if id == "grok" {
				w.Args = append(w.Args, "--always-approve")
			}
			w.viewport("install", id)
			wantOneWrite := func(run testRun, term *terminal, name string) {
				t.Helper()
				turn := w.allowUntil(run, term, 1)
				wantEqual(t, "the turn", filesOf(turn), "added write "+name+".txt")
				wantEqual(t, "its prompt", turn.Prompt, "zebra-"+name)
				writes := slices.DeleteFunc(turn.Calls, func(call models.ToolCall) bool { return len(call.Files) == 0 })
				wantEqual(t, "its writes", len(writes), 1)
			}

			run, term := w.launch()
			w.promptOutside(term, "zebra-inside")
			wantOneWrite(run, term, "inside")
			run.post("/kill", nil)
			run.awaitEnd()

			if id == "codex" {
				w.Args = append(w.Args, "--no-daemon")
			}
			term = w.terminal(w.Args[0], w.Args[1:]...)
			w.promptOutside(term, "zebra-outside")
			run = w.awaitRuns(2)
			wantOneWrite(run, term, "outside")
			term.pty.Close()
			run.awaitEnd()

			term = w.terminal("env", append([]string{"VIEWPORT_REVIEW=1"}, w.Args...)...)
			w.promptOutside(term, "zebra-review")
			w.ruleOn(w.awaitApproval("denied.txt"), "deny")
			wantEqual(t, "the denied turn", strings.TrimSpace(filesOf(w.awaitRuns(3).awaitTurn(1))), "")
		})
	}
}

func TestRealOpenCodeTakesSteersForAReportedSession(t *testing.T) {
	const server = "http://127.0.0.1:4097"
	w := newAgentWorld(t, "opencode")
	w.Model.Script("zebra-plan", agenttest.Say("A plan."))
	w.Model.Script("zebra-steer", agenttest.Say("Steered."))
	w.env = append(w.env, "OPENCODE_SERVER_URL="+server)
	w.viewport("restart")
	w.terminal(w.Args[0], "serve", "--port", "4097").await("listening")
	session := decode[struct{ ID string }](t, send(t, "POST", server+"/session", object{}, "Content-Type", "application/json").body).ID
	prompt := object{"agent": "plan", "parts": []object{{"type": "text", "text": "zebra-plan"}}}
	wantEqual(t, "the first prompt", send(t, "POST", server+"/session/"+session+"/message", prompt, "Content-Type", "application/json").status, http.StatusOK)

	w.ok("POST", "/event", object{"sessionId": session, "tool": "write", "path": w.path("a.txt"), "newContent": "a\n"})
	w.ok("POST", "/turn-end", object{"sessionId": session})
	receipt := decode[models.Steer](t, w.ok("POST", "/steer", object{"sessionId": session, "text": "zebra-steer"}))
	wantEqual(t, "the steer, with the note "+string(receipt.Note), receipt.State, models.SteerDelivered)
	w.awaitModelText("zebra-steer")
	wantEqual(t, "it left plan mode", strings.Contains(send(t, "GET", server+"/session/"+session+"/message", nil).body, `"agent":"build"`), false)
}
