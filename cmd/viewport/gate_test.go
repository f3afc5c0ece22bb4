package main

import (
	"fmt"
	"strings"
	"testing"

	"viewport/models"
	"viewport/runner/gate"
)

const gateToken = ".agents/approvals/T-1.approved"

// gatedWorld has the task T-1 claimed, and a hook that blocks commits without its token. Git does not ignore tokens there.
func gatedWorld(t *testing.T, env ...string) *world {
	w := servedWorld(t, env...)
	w.write(".agents/claimed/host_1_packet.md", "---\nid: T-1\ntype: implementation\nscope: '**'\n---\n")
	w.write(".gitignore", ".agents/claimed/\n")
	w.sh("git add -A && git commit -qm bus")
	w.write(".git/hooks/pre-commit", "#!/bin/sh\ntest -f '"+w.path(gateToken)+"'\n")
	w.sh("chmod +x .git/hooks/pre-commit")
	return w
}

// gatedRun is an agent on the branch of T-1.
func gatedRun(t *testing.T) testRun {
	w := gatedWorld(t)
	w.sh("git checkout -qb agent/T-1")
	return w.scripted()
}

// wantGate approves a turn, and checks the answer and at once the bus.
func (w *world) wantGate(turn models.Turn, state models.GrantState, reason string) {
	w.t.Helper()
	got := decode[struct{ Gate gate.Standing }](w.t, w.ok("POST", cardAPI(turn, "/approve"), object{"digest": turn.Digest})).Gate
	wantEqual(w.t, "the gate's state", got.State, state)
	wantText(w.t, string(got.Reason), reason)
	wantEqual(w.t, "a token", w.exists(gateToken), state == models.GrantWritten || got.Open)
}

func (w *world) awaitNoToken() {
	w.t.Helper()
	eventually(w.t, "the token to go", func() bool { return !w.exists(gateToken) })
}

func TestGateShowsAllThatItCoversAndLetsTheAgentCommit(t *testing.T) {
	w := gatedWorld(t)
	w.write("README.md", "# Dirty before\n")
	run := w.scripted()
	first := run.turn("write first.txt one")
	w.write("between.txt", "by hand\n")
	turn := run.turn("shell git checkout -qb agent/T-1", "write second.txt two")
	wantEqual(t, "the tasks", fmt.Sprint(first.Task, ",", turn.Task, ",", run.get().Task), ",T-1,T-1")

	b := run.browse()
	b.awaitText(".gate", "all uncommitted work: 4 files")
	wantEqual(t, "what it covers", strings.Join(b.texts(".gate .file > summary code"), ","), "README.md,between.txt,first.txt")
	b.awaitText(".gate .l.del", "# Shop")
	b.shoot("gate-ready")
	b.click(fmt.Sprint("#turn-", turn.ID, "-approve"))
	b.awaitText(".gate", "Task T-1 may commit")
	wantEqual(t, "the bus", w.sh("ls -A .agents .agents/approvals"), ".agents:\napprovals\nclaimed\n\n.agents/approvals:\nT-1.approved\n")

	wantEqual(t, "the committing turn's files", filesOf(run.turn("shell git add *.txt README.md && git commit -qm done")), "")
	wantText(t, w.sh("git log -1 --format=%s"), "done")
	wantEqual(t, "changes between turns", len(run.turns().Between), 1)
	wantEqual(t, "the next turn's files", filesOf(run.turn("write third.txt three")), "added write third.txt")
	w.awaitNoToken()
	b.awaitText(".gate", `was withdrawn: these files changed after this turn: "third.txt"`)
	b.asPhone()
	b.setScheme("dark")
	b.visit(w.server().URL() + "/runs/" + run.id + "?tab=changes")
	b.awaitText(".gate", "1 file")
	b.shoot("gate-phone")
}

func TestGateFollowsTheDecision(t *testing.T) {
	run := gatedRun(t)
	wantEqual(t, "the task", run.get().Task, "T-1")
	older, turn := run.turn("write a.txt one"), run.turn("write b.txt two", "write c.txt three")
	run.wantGate(older, gate.Blocked, "newest")
	run.wantGate(turn, models.GrantWritten, "")
	run.decideTurn(turn, "reopen", nil)
	wantEqual(t, "a token once taken back", run.exists(gateToken), false)

	run.wantGate(turn, models.GrantWritten, "")
	run.decideTurn(turn, "undo", object{"paths": []string{"c.txt"}})
	wantEqual(t, "a token after an undo", run.exists(gateToken), false)
	run.decideTurn(turn, "reopen", nil)
	wantText(t, run.cardText(turn), "all uncommitted work: 2 files")
	run.wantGate(turn, models.GrantWritten, "")

	run.decideTurn(turn, "undo", nil)
	wantEqual(t, "a token for the older approval", run.exists(gateToken), false)
	wantText(t, run.cardText(older), "No token was written", "undone or redone after the approval")
}

func TestGateRefusesAWorkspaceThatHasMovedOn(t *testing.T) {
	run := gatedRun(t)
	turn := run.turn("write a.txt one")
	for _, step := range [][3]string{
		{"echo x > unseen.txt", `"unseen.txt"`, "rm unseen.txt"},
		{"git reset -q --soft HEAD~", "another commit", "git reset -q --soft ORIG_HEAD"},
		{"mv .agents/claimed/host_1_packet.md ..", "no packet", "mv ../host_1_packet.md .agents/claimed"},
		{"mkdir -p .agents/approvals; echo theirs > " + gateToken, "did not write", "true"},
	} {
		run.sh(step[0])
		run.wantGate(turn, models.GrantRefused, step[1])
		wantText(t, run.cardText(turn), "No token was written for task T-1", step[1])
		run.decideTurn(turn, "reopen", nil)
		run.sh(step[2])
	}
	wantEqual(t, "another's token", run.read(gateToken), "theirs\n")
}

func TestGateWithdrawsAcrossARestartAndWithItsRun(t *testing.T) {
	run := gatedRun(t)
	turn := run.turn("write a.txt one")
	run.wantGate(turn, models.GrantWritten, "")
	run.viewport(run.crash())
	wantText(t, run.cardText(turn), "may commit")
	port := run.crash()
	run.write("a.txt", "changed unseen\n")
	run.viewport(port)
	run.awaitNoToken()

	run.wantGate(run.turn("write b.txt two"), models.GrantWritten, "")
	run.post("/kill", nil)
	run.awaitEnd()
	run.ok("DELETE", run.api(""), nil)
	wantEqual(t, "a token of a deleted run", run.exists(gateToken), false)
}

func TestGateByTaskFromAWorktree(t *testing.T) {
	w := gatedWorld(t, "AGENTS_TASK_ID=T-1")
	run := w.scripted("--worktree")
	older, turn := run.turn("write a.txt one"), run.turn("shell git checkout -qb agent/other", "write b.txt two")
	wantRefusal(t, w.call("POST", "/approve/T-1", object{"digest": older.Digest}), 409, "stale")
	wantRefusal(t, w.call("POST", "/approve/other", object{"digest": turn.Digest}), 404, "not_found")
	wantRefusal(t, w.call("POST", "/approve/..%2Fx", object{"digest": turn.Digest}), 400, "bad_task")
	w.ok("POST", "/reject/T-1", object{"digest": turn.Digest})
	wantEqual(t, "the bus after a rejection", w.sh("ls -A .agents"), "claimed\n")
	w.decideTurn(turn, "reopen", nil)
	w.ok("POST", "/approve/T-1", object{"digest": turn.Digest})
	wantText(t, w.read(gateToken), turn.Digest)

	w.scripted().turn("write elsewhere.txt 'for the same task'")
	w.awaitNoToken()
}

func TestGateGivesNoTokenWithoutASafeTask(t *testing.T) {
	w := gatedWorld(t)
	run := w.scripted()
	turn := run.turn("write a.txt one")
	wantText(t, w.ok("POST", cardAPI(turn, "/approve"), object{"digest": turn.Digest}), `"gate":null`)
	w.wantGate(run.turn("shell git checkout -qb agent/a/b", "write b.txt two"), models.GrantRefused, "only letters")
	wantEqual(t, "the bus", w.sh("ls -A .agents"), "claimed\n")
}

func TestGateOpensForTurnsApprovedTogether(t *testing.T) {
	run := gatedRun(t)
	run.turn("write a.txt one")
	newest := run.turn("write b.txt two")
	wantText(t, run.page("/inbox").Find(".gate").Text(), "all uncommitted work: 2 files", "a.txt")
	run.post("/approve", object{"digest": run.inbox().Reviews[0].Digest})
	wantText(t, run.read(gateToken), newest.Digest)
}
