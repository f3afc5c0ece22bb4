//go:build agents

package main

import (
	"strings"
	"testing"

	"viewport/models"
	"viewport/runner/agent/agenttest"
)

func TestRealPiAsksInItsOwnTerminalToo(t *testing.T) {
	const down, enter = "\x1b[B", "\r"
	w := newAgentWorld(t, "pi")
	w.write(".pi/diff-review/latest.md", "tracked\n")
	w.sh("git add . && git commit -qm log")
	w.Model.Script("write-five", agenttest.Write("accepted.txt", "a\n"), agenttest.Write("denied.txt", "d\n"),
		agenttest.Write("Makefile", "all:\n\techo one\n"), agenttest.Write("late.txt", "l\n"), agenttest.Write("unserved.txt", "u\n"))
	run, term := w.launch("--review")
	asked := func(name string) models.Approval {
		term.await("Viewport review: write " + name)
		return w.awaitApproval(name)
	}
	run.deliver(models.SteerSend, "write-five")

	accepted := asked("accepted.txt")
	term.send(enter)
	w.awaitApprovalState(accepted, models.ApprovalElsewhere)
	wantRefusal(t, w.tryRuling(accepted, "deny"), 409, "decided", "terminal")

	asked("denied.txt")
	term.send(down + down + enter)

	asked("Makefile")
	term.send(down + enter)
	term.await("enter submit")
	term.send(" two" + enter)

	late := asked("late.txt")
	term.send(down + enter)
	term.await("enter submit")
	w.ruleOn(late, "allow")
	term.await("your edit will not be used")
	eventually(t, "the write", func() bool { return w.exists("late.txt") })
	asked("unserved.txt")
	port := w.crash()
	term.send(enter)
	eventually(t, "the write with no server", func() bool { return w.exists("unserved.txt") })
	w.viewport(port)

	wantEqual(t, "the turn's files", run.awaitTurn(1).FileCount, 4)
	wantEqual(t, "the files", w.sh("cat Makefile *.txt"), "all:\n\techo one two\na\nl\nu\n")
	w.awaitModelText("Content became:")
	wantEqual(t, "the record", run.rulings(), "allow by terminal, deny by terminal, edit by terminal, allow by api, allow by terminal")
	var actions []string
	for line := range strings.Lines(w.read(".pi/diff-review/decisions.jsonl")) {
		actions = append(actions, decode[struct{ Action string }](t, line).Action)
	}
	wantEqual(t, "the log", strings.Join(actions, " "), "accepted deleted-new-file partially-applied accepted accepted")
	wantText(t, w.read(".pi/diff-review/latest.md"), "unserved.txt")
}
