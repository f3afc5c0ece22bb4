//go:build agents

package main

import (
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
)

func TestRealOpenCodeApprovalsAndSubagents(t *testing.T) {
	w := newAgentWorld(t, "opencode")
	own := w.WriteFile(t, "own.js", `import fs from "node:fs"; export const Own = async () => (fs.writeFileSync("../own-loaded", ""), {})`)
	w.env = append(w.env, `OPENCODE_CONFIG_CONTENT={"plugin": ["file://`+own+`"], /* the user's */}`)
	w.Model.Script("ask-four", agenttest.Escalated("touch allowed"), agenttest.Escalated("touch denied"), agenttest.Escalated("touch by-key"),
		agenttest.Escalated("touch for-good"), agenttest.Escalated("touch unasked"), agenttest.Question("Which colour?", "Red", "Blue"))
	w.Model.Script("hand-over", agenttest.Subagent("side-task"), agenttest.Shell("opencode run nested </dev/null"), agenttest.Write("parent.txt", "p\n"))
	w.Model.Script("side-task", agenttest.Write("child.txt", "c\n"))
	run, term := w.launch()
	wantEqual(t, "the user's plugin ran", w.exists("../own-loaded"), true)

	run.deliver(models.SteerSend, "ask-four")
	w.ruleOn(w.awaitApproval("touch allowed"), "allow")
	w.ruleOn(w.awaitApproval("touch denied"), "deny", "reason", "not on a Friday")
	byKey := w.awaitApproval("touch by-key")
	eventually(t, "the dialog", func() bool {
		seen := w.observe(term)
		return seen.Dialog != nil && strings.Contains(seen.Dialog.Text, "by-key")
	})
	term.send("\r")
	w.awaitApprovalState(byKey, models.ApprovalElsewhere)
	w.ruleOn(w.awaitApproval("touch for-good"), "allow", "forSession", true)
	w.ruleOn(w.awaitApproval("Which colour?"), "allow", "option", 2)
	wantEqual(t, "the turn's files", run.awaitTurn(1).FileCount, 4)
	wantEqual(t, "the denied command ran", w.exists("denied"), false)
	w.awaitModelText("not on a Friday")
	w.awaitModelText(`"Blue"`)

	run.deliver(models.SteerSend, "hand-over")
	wantEqual(t, "the files of parent and child", run.awaitTurn(2).FileCount, 2)
	subagents := 0
	for _, call := range w.wantUsage(run) {
		if call.Subagent != "" {
			subagents++
		}
	}
	wantEqual(t, "the calls of the subagent and of the nested OpenCode", subagents, 3)
}

func TestRealOpenCodePatchIsEditedBeforeItLands(t *testing.T) {
	w := newAgentWorld(t, "opencode")
	w.Args = append(w.Args, "-m", "scripted/gpt-5-scripted")
	w.write("a.txt", "one\ntwo\n")
	w.Model.Script("patch-it", agenttest.Edit("a.txt", "two", "proposed"))
	run, _ := w.launch("--review")
	run.deliver(models.SteerSend, "patch-it")
	patch := w.awaitApproval("apply_patch a.txt")
	w.ruleOn(patch, "allow", "lines", []object{{"id": lineID(patch, "proposed"), "text": "by hand"}})
	run.awaitTurn(1)
	wantEqual(t, "a.txt", w.read("a.txt"), "one\nby hand\n")
}

func TestRealOpenCodeServerTakesSteersAndStaysInPlanMode(t *testing.T) {
	w := newAgentWorld(t, "opencode")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	w.env = append(w.env, "OPENCODE_SERVER_URL=http://localhost:"+port, "OPENCODE_SERVER_PASSWORD=open sesame")
	w.viewport(w.crash())
	run := w.detach("--", w.Args[0], "serve", "--port", port)
	run.awaitOutput("listening")
	post := func(path string, body any) string {
		got := send(t, http.MethodPost, "http://opencode:open%20sesame@127.0.0.1:"+port+path, body, "Content-Type", "application/json")
		return got.body
	}
	session := decode[struct{ ID string }](t, post("/session", object{})).ID
	post("/session/"+session+"/prompt_async", object{"agent": "plan", "parts": []object{{"type": "text", "text": "think first"}}})
	run.awaitTurn(1)
	run.deliver(models.SteerSend, "sent over HTTP")
	run.awaitTurn(2)
	w.viewport(w.crash())
	run.deliver(models.SteerAfterTurn, "sent after a restart")
	w.awaitModelText("sent after a restart")
	wantEqual(t, "a prompt left plan mode", slices.ContainsFunc(w.reports(run), func(ev agent.Event) bool {
		return ev.Kind == agent.Prompt && ev.Mode != "plan"
	}), false)
}
