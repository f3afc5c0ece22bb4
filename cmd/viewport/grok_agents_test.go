//go:build agents

package main

import (
	"fmt"
	"strings"
	"testing"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
)

func TestRealGrokWithoutHooksHasTurnsCutBySteers(t *testing.T) {
	w := newAgentWorld(t, "grok")
	w.Model.Script("first-turn", agenttest.Write("a.txt", "one\n"), agenttest.Say("First done."))
	w.Model.Script("second-turn", agenttest.Write("b.txt", "two\n"))
	run, term := w.launch()
	run.awaitSteer(run.steer(models.SteerSend, "first-turn"), models.SteerTyped, "no hook")
	dialog := w.awaitApproval("Allow Edit to a.txt")
	second := run.steer(models.SteerAfterTurn, "second-turn")
	run.awaitSteer(second, models.SteerQueued, "is answered")
	w.ruleOn(dialog, "allow")
	turn := run.awaitTurn(1)
	wantEqual(t, "the first turn", fmt.Sprint(turn.Prompt, " ", turn.FileCount), "first-turn 1")
	w.ruleOn(w.awaitApproval("Allow Edit to b.txt"), "deny")
	eventually(t, "the input box", func() bool { return w.observe(term).State == agent.Ready })
	wantEqual(t, "the denied file exists", w.exists("b.txt"), false)
	wantEqual(t, "the run's problem", run.get().Problem, "")

	run.steer(models.SteerSend, "!touch ran")
	w.awaitModelText("!touch ran")
	wantEqual(t, "the ! ran", w.exists("ran"), false)
}

func TestRealGrokWithInstalledHooks(t *testing.T) {
	w := newAgentWorld(t, "grok")
	hooks := object{}
	for event := range strings.FieldsSeq("SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop StopFailure StopCancelled") {
		hooks[event] = []object{{"hooks": []object{{"type": "command", "command": binary + " hook grok", "timeout": agent.HookTimeout.Seconds()}}}}
	}
	w.WriteFile(t, ".grok/hooks/viewport.json", js(object{"hooks": hooks}))
	w.Args = append(w.Args, "--always-approve")
	w.write("a.txt", "one\ntwo\n")
	w.Model.Script("change-things", agenttest.Write("denied.txt", "no\n"), agenttest.Edit("a.txt", "two", "proposed"), agenttest.Shell("exit 3"), agenttest.Say("All done."))
	w.Model.Script("get-aborted", agenttest.Write("aborted.txt", "no\n"))

	run, _ := w.launch()
	run.deliver(models.SteerSend, "say\nhello")
	turn := run.awaitTurn(1)
	wantEqual(t, "the first turn", fmt.Sprintf("%s %s", turn.Origin, turn.Prompt), "prompt say\nhello")
	run.steer(models.SteerSend, w.Quit)
	run.awaitEnd()
	wantEqual(t, "the number of turns", len(run.turns().Turns), 1)

	run, term := w.launch("--review")
	run.deliver(models.SteerSend, "change-things")
	w.ruleOn(w.awaitApproval("denied.txt"), "deny", "reason", "not that file")
	edit := w.awaitApproval("a.txt")
	w.ruleOn(edit, "allow", "lines", []object{{"id": lineID(edit, "proposed"), "text": "by hand"}})
	w.ruleOn(w.awaitApproval("exit 3"), "allow")
	turn = run.awaitTurn(1)
	wantEqual(t, "the turn", fmt.Sprint(turn.Message, turn.FileCount, *turn.Calls[2].ExitCode), "All done.1 3")
	wantEqual(t, "a.txt", w.read("a.txt"), "one\nby hand\n")
	w.awaitModelText("not that file")
	w.awaitModelText("to: by hand")

	run.deliver(models.SteerSend, "get-aborted")
	aborted := w.awaitApproval("aborted.txt")
	term.send("\x03")
	w.awaitApprovalState(aborted, models.ApprovalExpired)
	wantEqual(t, "the aborted turn", run.awaitTurn(2).State, models.TurnInterrupted)
	wantEqual(t, "a refused file exists", w.exists("aborted.txt") || w.exists("denied.txt"), false)
}
