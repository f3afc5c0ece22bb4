package main

import (
	"slices"
	"syscall"
	"testing"

	"viewport/models"
	"viewport/runner/proc"
)

func TestReviewModeAppliesVerdictsOnLines(t *testing.T) {
	w := servedWorld(t)
	w.write("list.txt", "a\nb\nc\nd\n")
	run := w.scripted("--review")
	run.prompt(`ask edit list.txt $'a\nb\nc' $'A\nB\nC'`, "write unwanted.txt text")
	edit := w.awaitApproval("list.txt")
	wantRefusal(t, w.tryRuling(edit, "allow", "lines", []object{{"id": 7, "deny": true}}), 400, "bad_line")

	w.write("list.txt", "a\nb\nc\nd\ne\n")
	wantRefusal(t, w.tryRuling(edit, "allow"), 409, "stale", "on disk")
	w.ruleOn(w.approvalNow(edit), "allow", "lines", []object{{"id": 3, "deny": true}, {"id": 4, "deny": true}, {"id": 6, "text": "sea"}})
	unwanted := w.awaitApproval("unwanted.txt")
	wantEqual(t, "the file", w.read("list.txt"), "A\nb\nsea\nd\ne\n")

	w.ruleOn(unwanted, "allow", "lines", []object{{"id": 1, "deny": true}})
	run.awaitTurn(1)
	wantEqual(t, "the file with no line accepted exists", w.exists("unwanted.txt"), false)
	wantEqual(t, "the record", run.rulings(), "edit by api, deny by api")
}

func TestReviewModeExpiresWithItsCall(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted("--review")
	run.prompt("shell touch aborted")
	aborted := w.awaitApproval("touch aborted")
	run.post("/key", object{"key": "esc"})
	w.awaitApprovalState(aborted, models.ApprovalExpired)
	wantRefusal(t, w.tryRuling(aborted, "allow"), 409, "decided", "expired")
	run.awaitActivity(models.Idle)

	// Only the hook is signalled here, as when it hears of a kill before its agent does.
	run.prompt("shell touch signalled")
	signalled := w.awaitApproval("touch signalled")
	hooks, err := proc.Tree(run.get().PID, func(proc.Process) bool { return false })
	must(t, err)
	for _, hook := range hooks {
		must(t, syscall.Kill(hook.PID, syscall.SIGTERM))
	}
	w.awaitApprovalState(signalled, models.ApprovalExpired)
	run.awaitActivity(models.Idle)

	run.prompt("shell touch killed")
	killed := w.awaitApproval("touch killed")
	run.post("/kill", nil)
	w.awaitApprovalState(killed, models.ApprovalExpired)
	wantEqual(t, "a tool ran", w.exists("aborted") || w.exists("signalled") || w.exists("killed"), false)
}

func TestReviewModeHookFailsClosed(t *testing.T) {
	const call = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"touch x"}}`
	w := newWorld(t)
	w.env = append(w.env, "VIEWPORT_RUN_DIR="+t.TempDir())
	stdout, _, code := w.try(call, "hook", "claude")
	wantEqual(t, "the answer outside review mode", stdout, "{}")
	wantEqual(t, "its status", code, 0)

	w.env = append(slices.Clip(w.env), "VIEWPORT_REVIEW=1")
	stdout, _, code = w.try(call, "hook", "claude")
	wantText(t, stdout, `"permissionDecision":"deny"`)
	wantEqual(t, "the status with no holder", code, 0)
	_, stderr, code := w.try(call[:40], "hook", "claude")
	wantText(t, stderr, "review mode blocked this")
	wantEqual(t, "the status for a broken payload", code, 2)
}

func TestReviewModeIsRefusedWithoutAnAgent(t *testing.T) {
	w := servedWorld(t)
	_, stderr, code := w.try("", "run", "--review", "--", "touch", "unasked")
	wantText(t, stderr, "Review mode works through an agent's hooks")
	wantEqual(t, "it ran", code == 0 || w.exists("unasked"), false)
	wantText(t, w.viewport("status"), "0 in all")
}
