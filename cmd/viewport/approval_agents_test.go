//go:build agents

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
)

// setTask gives the model a script, and the agent the prompt that starts it.
func (w agentWorld) setTask(run testRun, marker string, steps ...agenttest.Step) {
	w.t.Helper()
	w.Model.Script(marker, steps...)
	run.post("/steers", object{"text": marker, "mode": "after-turn"})
}

func (w agentWorld) awaitModelTold(text string) {
	w.t.Helper()
	eventually(w.t, fmt.Sprintf("the model to get %q", text), func() bool { return w.Model.Received(text) })
}

func (w agentWorld) awaitFile(name string) {
	w.t.Helper()
	eventually(w.t, "the file "+name, func() bool { return w.exists(name) })
}

func TestRealApprovalsFromAPhone(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w agentWorld) {
		run, term := w.launch()
		phone := w.tailnet().pairedTab()
		w.setTask(run, "mk-ask", agenttest.Escalated("touch allowed"), agenttest.Escalated("touch typed"), agenttest.Escalated("touch denied"))
		phone.awaitText(".ask .command", "touch allowed")
		phone.shoot("real-ask-" + w.id)
		phone.allowCard("touch allowed")
		w.awaitFile("allowed")

		typed := w.awaitApproval("touch typed")
		phone.awaitText(".ask .command", "touch typed")
		var pressed time.Time // Claude Code ignores a key that comes just as its dialog opens
		eventually(t, "the answer in the terminal", func() bool {
			if dialog := w.observe(term).Dialog; dialog != nil && strings.Contains(dialog.Text, "touch typed") && time.Since(pressed) > 3*time.Second {
				term.send("1")
				pressed = time.Now()
			}
			return w.exists("typed")
		})
		phone.awaitGone(fmt.Sprint("#approval-", typed.ID))
		w.awaitApprovalState(typed, models.ApprovalElsewhere)

		w.Model.Script("not on a Friday", agenttest.Say("Understood."))
		phone.denyCard("touch denied", "not on a Friday")
		w.awaitModelTold("not on a Friday")
		run.awaitActivity(models.Idle)
		wantEqual(t, "the denied command ran", w.exists("denied"), false)

		path := "twice.txt"
		if !w.AsksBeforeEdits {
			path = "../twice.txt"
		}
		w.setTask(run, "mk-twice", agenttest.Write(path, "one\n"), agenttest.Edit(path, "one", "two"), agenttest.Say("Wrote twice."))
		phone.awaitText(".ask .l.add", "one")
		phone.click(".ask [name=forSession]")
		term.await("Wrote twice.")
		wantEqual(t, "the file", w.read(path), "two\n")
		wantEqual(t, "the record", len(strings.Split(run.rulings(), ", ")), 3)
	})
}

func TestRealReviewModeFromAPhone(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w agentWorld) {
		w.write("list.txt", "a\nb\nc\n")
		run, term := w.launch("--review")
		phone := w.tailnet().pairedTab()
		w.setTask(run, "mk-review", agenttest.Edit("list.txt", "b", "first\nsecond\nthird"), agenttest.Write("new.txt", "whole\n"),
			agenttest.Shell("touch denied"), agenttest.Shell("touch proposed"), agenttest.Say("All reviewed."))
		phone.editCard("list.txt")
		phone.click(".ask [name=accept-2]")
		phone.fill(".ask [name=text-3]", "by hand")
		phone.click(".ask-edit .primary")
		phone.allowCard("new.txt")
		wantEqual(t, "the edited file", w.read("list.txt"), "a\nby hand\nthird\nc\n")
		w.awaitModelTold("to: by hand")

		phone.denyCard("touch denied", "not on a Friday")
		w.awaitModelTold("not on a Friday")
		phone.editCard("touch proposed")
		phone.fill(".ask textarea", "touch edited")
		phone.click(".ask-edit .primary")
		term.await("All reviewed.")
		w.awaitModelTold("This command ran instead")
		wantEqual(t, "files", w.sh("echo *"), "README.md edited list.txt new.txt\n")
		commands := slices.DeleteFunc(run.awaitTurn(1).Calls, func(call models.ToolCall) bool { return call.Command == "" })
		wantEqual(t, "the turn's commands", fmt.Sprint(len(commands), " ", commands[1].Command), "2 touch edited")

		w.setTask(run, "mk-abort", agenttest.Shell("touch aborted"))
		aborted := w.awaitApproval("touch aborted")
		term.send("\x1b")
		w.awaitApprovalState(aborted, models.ApprovalExpired)
		run.awaitActivity(models.Idle)

		w.setTask(run, "mk-escalate", agenttest.Escalated("touch outside"))
		phone.allowCard("touch outside")
		if adapter, _ := agent.ByID(w.id); adapter.Traits().AsksToLeaveSandbox {
			phone.allowCard("It needs more access")
		}
		w.awaitFile("outside")
		wantEqual(t, "the aborted command ran", w.exists("aborted"), false)
	})
}

func TestRealDialogsQuestionsAndPlansFromAPhone(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w agentWorld) {
		run, term := w.launch()
		phone := w.tailnet().pairedTab()
		run.post("/steers", object{"text": "/plan"})
		w.setTask(run, "mk:plan", agenttest.Question("Which colour?", "Red", "Blue"), agenttest.Plan("Paint the fence."))
		switch w.id {
		case "claude":
			phone.click(".ask [value=Blue]")
			phone.allowCard("Which colour?")
			w.awaitModelTold(`"Blue"`)
		case "gemini":
			phone.awaitText(".ask", "Which colour?")
			phone.shoot("real-question")
			phone.click(".ask [name=option][value='2']")
			w.awaitModelTold(`"Blue"`)
		} // Codex does not wait for the answer to its question.
		phone.awaitText(".ask h2", "plan")
		phone.shoot("real-plan-" + w.id)
		plan := w.pendingApprovals()[0]
		phone.allowCard("Paint the fence.")
		w.awaitApprovalState(plan, models.ApprovalAllowed)
		eventually(t, "the plan's dialog to close", func() bool { return w.observe(term).State == agent.Ready })
		run.post("/kill", nil)

		w.project = w.Home + "/stranger"
		must(t, os.Mkdir(w.project, 0o755))
		w.sh("git init -q")
		run = w.detach(slices.Concat([]string{"--"}, w.Args)...)
		trust := w.awaitApproval("folder")
		phone.awaitText(".ask-screen", "rust")
		phone.shoot("real-trust-" + w.id)
		if w.id == "claude" { // it starts on "No, exit"
			before := phone.texts(".ask-screen")[0]
			phone.click(".ask [value=down]")
			eventually(t, "the card to follow the cursor", func() bool { return phone.texts(".ask-screen")[0] != before })
			phone.click(".ask [value=enter]")
		} else {
			phone.click(".ask [name=option][value='1']")
		}
		phone.awaitGone(fmt.Sprint("#approval-", trust.ID))
		run.awaitActivity(models.Idle)
	})
}

func TestRealHeadlessAgentWaitsOnlyInReviewMode(t *testing.T) {
	w := newAgentWorld(t, "claude")
	w.Model.Script("mk-headless", agenttest.Escalated("touch asked"))
	command := slices.Concat([]string{"--"}, w.Args, []string{"-p", "mk-headless"})
	w.detach(command...).awaitEnd()
	wantEqual(t, "the command ran unasked", w.exists("asked"), false)

	run := w.detach(append([]string{"--review"}, command...)...)
	w.ruleOn(w.awaitApproval("touch asked"), "allow")
	run.awaitEnd()
	wantEqual(t, "the allowed command ran", w.exists("asked"), true)
}

func TestRealSteersFromAPhoneArriveWhole(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w agentWorld) {
		run, _ := w.launch()
		phone := w.tailnet().pairedTab()
		phone.follow("/runs/" + run.id)
		var texts []string
		for i := range 20 {
			texts = append(texts, fmt.Sprintf("From a phone, %d.\n\n- a list\n  - indented\nThe end of %d.", i, i))
		}
		texts[10] = longSteer(20_000)
		for _, text := range texts {
			phone.steer(text)
		}
		for i, steer := range run.steers() {
			wantEqual(t, "the device", run.awaitSteer(steer, models.SteerDelivered, "").Device, "Ada's phone")
			w.awaitModelText(texts[i])
		}
		wantEqual(t, "the steers", len(run.steers()), len(texts))
	})
}
