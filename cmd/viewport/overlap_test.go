package main

import "testing"

func TestAQuietCommandOverlapsOnlyWhereItCouldBeTheAuthor(t *testing.T) {
	w := servedWorld(t)
	shell := w.start("echo ready; cat")
	shell.awaitOutput("ready")
	run := w.scripted()
	wantEqual(t, "overlaps of a turn with no changes", len(run.turn("say hello").Overlaps), 0)
	wantEqual(t, "overlaps of the agent's own edits", len(run.turn("write a.txt one", "edit a.txt one two").Overlaps), 0)
	wantEqual(t, "overlaps of a change that no edit accounts for", len(run.turn("shell echo x > b.txt").Overlaps), 1)

	run.prompt("write c.txt one", "await ../go")
	run.awaitOpenTurn("added write c.txt")
	shell.post("/input", object{"data": "awake\n"})
	shell.awaitOutput("awake")
	w.write("../go", "")
	wantEqual(t, "overlaps once the command has stirred", len(run.awaitTurn(4).Overlaps), 1)
}

func TestAnUndoOfADeletedRunIsOwnedUpTo(t *testing.T) {
	w := servedWorld(t)
	old, run := w.scripted(), w.scripted()
	turn := old.turn("write a.txt one")
	old.post("/kill", nil)
	old.awaitEnd()
	run.prompt("write b.txt one", "await ../go")
	run.awaitOpenTurn("added write b.txt")
	w.decideTurn(turn, "undo", nil)
	w.ok("DELETE", old.api(""), nil)
	w.write("../go", "")
	wantText(t, w.cardText(run.awaitTurn(1)), "Its run has been deleted")
}
