package main

import (
	"os"
	"strings"
	"testing"

	"viewport/models"
)

// hooklessAgent starts the scripted agent under Claude Code's name, so that it is never told of its hook.
func (w *world) hooklessAgent(flags ...string) testRun {
	w.t.Helper()
	w.write("../claude", "#!/bin/sh\nexec viewport scripted-agent\n")
	must(w.t, os.Chmod(w.path("../claude"), 0o755))
	run := w.detach(append(flags, "--", w.path("../claude"))...)
	run.awaitActivity(models.Idle)
	return run
}

func TestApprovalOfADialogIsOneKeyForThatDialog(t *testing.T) {
	w := servedWorld(t)
	run := w.hooklessAgent()
	run.prompt("ask shell touch first", "ask shell touch second", "question 'Which colour?' Red Blue")
	first := w.awaitApproval("touch first")
	wantEqual(t, "how it is answered", first.Via, models.ViaKeys)
	wantText(t, first.Detail.Dialog.Screen, "Do you want to proceed?")
	wantRefusal(t, w.tryRuling(first, "allow", "command", "true"), 400, "not_editable")
	run.post("/pause", nil)
	wantRefusal(t, w.tryRuling(first, "allow"), 409, "paused")
	run.post("/resume", nil)

	run.post("/input", object{"data": "1"})
	eventually(t, "the next dialog", func() bool { return strings.Contains(run.transcript(), "● Bash(touch second)") })
	wantEqual(t, "an answer to the dialog that has gone", w.tryRuling(first, "allow").status, 409)
	second := w.awaitApproval("touch second")
	staleKey := object{"key": "enter", "approval": first.ID, "digest": first.Digest}
	wantEqual(t, "a key from the card that has gone", w.call("POST", run.api("/key"), staleKey).status, 409)
	wantEqual(t, "the second command ran unasked", w.exists("second"), false)
	w.viewport(w.crash())
	w.ruleOn(second, "allow")

	question := w.awaitApproval("Which colour?")
	wantRefusal(t, w.tryRuling(question, "allow", "option", 3), 400, "bad_option")
	w.ruleOn(question, "allow", "option", 2)
	run.awaitOutput("Answered: Blue")
	wantEqual(t, "files", w.sh("echo *"), "README.md first second\n")
	wantEqual(t, "the record", run.rulings(), "allow by api, answer by api")
}

func TestReviewModeSaysWhenNoHookReports(t *testing.T) {
	w := servedWorld(t)
	run := w.hooklessAgent("--review")
	wantText(t, w.page("/runs/"+run.id).Find("#asks").Text(), "Review mode is not confirmed")
	eventually(t, "the run's problem", func() bool {
		return strings.Contains(string(run.get().Problem), "Review mode is not protecting this run")
	})
}
