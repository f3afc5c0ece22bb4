//go:build agents

package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
	"viewport/runner/record"
	"viewport/static/plugins"
)

func forEachPluginAgent(t *testing.T, test func(t *testing.T, w agentWorld)) {
	for _, id := range agenttest.PluginIDs() {
		t.Run(id, func(t *testing.T) { test(t, newAgentWorld(t, id)) })
	}
}

// reports gives all that the agent has reported, as its adapter reads it.
func (w agentWorld) reports(run testRun) (events []agent.Event) {
	w.t.Helper()
	db, err := models.Open(w.data.Join("viewport.sqlite"))
	must(w.t, err)
	defer db.Close()
	stored, err := db.HookReports(run.id, 0, -1)
	must(w.t, err)
	adapter, _ := agent.ByID(w.id)
	for _, report := range stored {
		payload, err := record.Decompress(report.Payload)
		must(w.t, err)
		ev, err := adapter.Parse(payload)
		must(w.t, err)
		events = append(events, ev)
	}
	return events
}

// wantUsage checks that the reported calls add up to what the model served, and gives them.
func (w agentWorld) wantUsage(run testRun) map[string]agent.ModelCall {
	w.t.Helper()
	calls := map[string]agent.ModelCall{}
	for _, ev := range w.reports(run) {
		for _, call := range ev.Usage {
			calls[call.ID] = call
		}
	}
	for _, call := range calls {
		wantEqual(w.t, "the call", fmt.Sprint(call.Model, " ", call.State), "scripted-1 done")
		wantEqual(w.t, "its tokens", [4]int64{*call.Input, *call.Output, *call.CacheRead, *call.CacheWrite},
			[4]int64{agenttest.ChatInput, agenttest.ChatOutput, agenttest.ChatCacheRead, 0})
		wantEqual(w.t, "its cost is right", math.Abs(*call.Cost-agenttest.ChatCost) < 1e-9, true)
	}
	wantEqual(w.t, "the number of calls", len(calls), len(w.Model.Requests()))
	return calls
}

// installPlugin installs a second copy of the plugin, as a user would.
func (w agentWorld) installPlugin() {
	folder, err := plugins.Write(w.Home+"/installed", w.id, []string{binary, "hook", w.id})
	must(w.t, err)
	if w.id == "pi" {
		w.sh("pi install " + folder)
		wantText(w.t, w.read("../.pi/agent/settings.json"), "installed/pi")
		return
	}
	w.WriteFile(w.t, ".config/opencode/plugins/viewport.js", fmt.Sprintf("export * from %q", folder+"/viewport.js"))
}

func lineID(approval models.Approval, text string) int {
	lines := approval.Detail.Files[0].Lines
	return lines[slices.IndexFunc(lines, func(line models.ProposedLine) bool { return line.Text == text })].ID
}

func TestRealPluginTurnsSteersAndUsage(t *testing.T) {
	forEachPluginAgent(t, func(t *testing.T, w agentWorld) {
		w.installPlugin()
		settings := fmt.Sprint(w.ReadSettings())
		hold, gate := agenttest.Hold()
		w.Model.Script("first-turn", agenttest.Write("a.txt", "one\n"), agenttest.Shell("echo x > b.txt; exit 3"), agenttest.Say("Wrote both."))
		w.Model.Script("second-turn", hold, agenttest.Edit("a.txt", "one", "two"))
		run, term := w.launch()

		run.deliver(models.SteerSend, "first-turn")
		turn := run.awaitTurn(1)
		wantEqual(t, "the first turn", fmt.Sprint(turn.Prompt, "|", turn.Message, "|", turn.FileCount, len(turn.Calls)), "first-turn|Wrote both.|2 2")
		wantEqual(t, "the exit code", *turn.Calls[1].ExitCode, 3)

		run.deliver(models.SteerSend, "second-turn")
		<-gate.Reached
		steer := run.steer(models.SteerSend, "said in mid-turn\nover\nthree lines")
		eventually(t, "the steer to be entered", func() bool { return strings.Contains(term.text(), "said in mid-turn") && !w.observe(term).Draft })
		gate.Release()
		run.awaitSteer(steer, models.SteerDelivered, "")
		w.awaitModelText(steer.Text)
		turn = run.awaitTurn(2)
		wantText(t, turn.Prompt, "second-turn", "said in mid-turn")
		wantEqual(t, "the second turn's files", turn.FileCount, 1)
		wantEqual(t, "a.txt", w.read("a.txt"), "two\n")

		for _, text := range []string{"!touch ran", "look at @README", `ends in \`, "/usr/bin is missing", longSteer(20_000)} {
			run.deliver(models.SteerAfterTurn, text)
			w.awaitModelText(text)
		}
		wantEqual(t, "the ! ran", w.exists("ran"), false)
		run.awaitTurn(7)
		w.wantUsage(run)

		hold, gate = agenttest.Hold()
		defer gate.Release()
		w.Model.Script("take-your-time", hold)
		w.Model.Script("do-this-instead", agenttest.Say("Changed course."))
		run.deliver(models.SteerAfterTurn, "take-your-time")
		<-gate.Reached
		eventually(t, "the agent to work", func() bool { return w.observe(term).State == agent.Working })
		run.deliver(models.SteerInterrupt, "do-this-instead")
		wantEqual(t, "the interrupted turn", run.awaitTurn(8).State, models.TurnInterrupted)
		wantEqual(t, "the last message", run.awaitTurn(9).Message, "Changed course.")

		run.steer(models.SteerSend, w.Quit)
		wantEqual(t, "the status", run.awaitEnd().Status, models.Exited)
		wantEqual(t, "the settings", fmt.Sprint(w.ReadSettings()), settings)
	})
}

func TestRealPluginReviewMode(t *testing.T) {
	forEachPluginAgent(t, func(t *testing.T, w agentWorld) {
		w.write("a.txt", "one\r\ntwo\r\n")
		w.Model.Script("change-things", agenttest.Write("denied.txt", "no\n"), agenttest.Edit("a.txt", "two", "proposed"),
			agenttest.Write("new.txt", "kept\ndropped\n"), agenttest.Escalated("touch asked-once"))
		w.Model.Script("get-aborted", agenttest.Write("aborted.txt", "no\n"))
		run, term := w.launch("--review")

		run.deliver(models.SteerSend, "change-things")
		w.ruleOn(w.awaitApproval("denied.txt"), "deny", "reason", "not that file")
		edit := w.awaitApproval("a.txt")
		wantEqual(t, "a.txt while it waits", w.read("a.txt"), "one\r\ntwo\r\n")
		w.ruleOn(edit, "allow", "lines", []object{{"id": lineID(edit, "proposed"), "text": "by hand"}})
		write := w.awaitApproval("new.txt")
		w.ruleOn(write, "allow", "lines", []object{{"id": lineID(write, "dropped"), "deny": true}})
		w.ruleOn(w.awaitApproval("touch asked-once"), "allow")
		wantEqual(t, "the turn's files", run.awaitTurn(1).FileCount, 3)
		wantEqual(t, "the files", w.read("a.txt")+w.read("new.txt"), "one\r\nby hand\r\nkept\n")
		w.awaitModelText("not that file")
		w.awaitModelText("to: by hand")
		wantEqual(t, "the record", run.rulings(), "deny by api, edit by api, edit by api, allow by api")

		run.deliver(models.SteerSend, "get-aborted")
		aborted := w.awaitApproval("aborted.txt")
		if w.id == "pi" {
			term.await("→ Accept")
		}
		adapter, _ := agent.ByID(w.id)
		term.send(adapter.Traits().InterruptKeys)
		w.awaitApprovalState(aborted, models.ApprovalExpired)
		wantRefusal(t, w.tryRuling(aborted, "allow"), 409, "decided")
		wantEqual(t, "the aborted turn", run.awaitTurn(2).State, models.TurnInterrupted)
		w.Model.Script("carry-on", agenttest.Say("Still here."))
		run.deliver(models.SteerSend, "carry-on")
		wantEqual(t, "the next turn", run.awaitTurn(3).Message, "Still here.")
		wantEqual(t, "a refused file exists", w.exists("aborted.txt") || w.exists("denied.txt"), false)
	})
}

func TestRealPluginHeadless(t *testing.T) {
	forEachPluginAgent(t, func(t *testing.T, w agentWorld) {
		hold, gate := agenttest.Hold()
		w.Model.Script("work-headless", hold, agenttest.Write("a.txt", "one\n"), agenttest.Say("First done."))
		flag := map[string]string{"opencode": "run", "pi": "-p"}[w.id]
		command := w.command(binary, slices.Concat([]string{"run", "--"}, w.Args, []string{flag, "work-headless"})...)
		must(t, command.Start())
		eventually(t, "the first request", func() bool { return w.Model.Received("work-headless") })
		run := w.newest()
		steer := run.steer("", "then-this")
		gate.Release()
		must(t, command.Wait())
		turn := run.awaitTurn(1)
		wantEqual(t, "the turn", fmt.Sprintf("%s %d %s", turn.State, turn.FileCount, turn.Message), "closed 1 First done.")
		want := map[string]models.SteerState{"opencode": models.SteerCancelled, "pi": models.SteerDelivered}[w.id]
		run.awaitSteer(steer, want, "")
		wantEqual(t, "the model got the steer", w.Model.Received(steer.Text), want == models.SteerDelivered)
	})
}
