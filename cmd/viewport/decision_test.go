package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"viewport/models"
)

func cardAPI(turn models.Turn, action string) string {
	return fmt.Sprint("/api/turns/", turn.ID, action)
}

// decideTurn takes an action that must succeed, and gives the turn as it then stands.
func (w *world) decideTurn(turn models.Turn, action string, body any) models.Turn {
	w.t.Helper()
	return decode[models.Turn](w.t, w.ok("POST", cardAPI(turn, "/"+action), body))
}

// cardText is what a turn's card says.
func (w *world) cardText(turn models.Turn) string {
	w.t.Helper()
	return strings.Join(strings.Fields(w.page(fmt.Sprint("/turns/", turn.ID)).Find(".turn").Text()), " ")
}

// turnDecisions lists the record as "action subject", with commas between.
func (r testRun) turnDecisions() string {
	r.t.Helper()
	var lines []string
	for _, d := range decode[struct{ Decisions []models.Decision }](r.t, r.ok("GET", r.api("/decisions"), nil)).Decisions {
		if d.Device == "" || d.Digest == "" || d.At.IsZero() {
			r.t.Errorf("the decision lacks its device, digest or time: %+v", d)
		}
		lines = append(lines, d.Action+" "+d.Subject)
	}
	return strings.Join(lines, ", ")
}

// awaitOpenTurn waits until the newest turn is under way and lists these files.
func (r testRun) awaitOpenTurn(files string) (turn models.Turn) {
	r.t.Helper()
	eventually(r.t, "an open turn with "+files, func() bool {
		if turns := r.turns().Turns; len(turns) > 0 {
			turn = turns[len(turns)-1]
		}
		return turn.State == models.TurnOpen && filesOf(turn) == files
	})
	return turn
}

func TestVerdictIsGuardedAndCanBeTakenBack(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	title := func() string { return w.page("/title").Find("title").Text() }
	run.prompt("write a.txt one", "await ../go", "write b.txt two")
	early := run.awaitOpenTurn("added write a.txt")
	for _, action := range []string{"/approve", "/reject", "/undo"} {
		wantRefusal(t, w.call("POST", cardAPI(early, action), object{"digest": early.Digest}), 409, "open")
	}
	wantEqual(t, "the title during the turn", title(), "Viewport")
	w.write("../go", "")
	turn := run.awaitTurn(1)
	wantEqual(t, "the title", title(), "(1) Viewport")

	stale := w.call("POST", cardAPI(turn, "/approve"), object{"digest": early.Digest})
	wantRefusal(t, stale, 409, "stale")
	wantEqual(t, "the new card", decode[struct{ Turn models.Turn }](t, stale.body).Turn.Digest, turn.Digest)
	wantRefusal(t, w.call("POST", cardAPI(turn, "/approve"), nil), 400, "bad_body", "digest")
	wantRefusal(t, w.call("POST", cardAPI(turn, "/reopen"), nil), 409, "undecided")

	statuses := make([]int, 8)
	var racing sync.WaitGroup
	for i := range statuses {
		racing.Go(func() { statuses[i] = w.call("POST", cardAPI(turn, "/approve"), object{"digest": turn.Digest}).status })
	}
	racing.Wait()
	slices.Sort(statuses)
	wantEqual(t, "the answers", fmt.Sprint(statuses), "[200 409 409 409 409 409 409 409]")
	wantRefusal(t, w.call("POST", cardAPI(turn, "/reject"), object{"digest": turn.Digest}), 409, "decided", "approved")
	wantEqual(t, "the title once approved", title(), "Viewport")
	wantEqual(t, "taken back", w.decideTurn(turn, "reopen", nil).Review, models.Pending)

	wantEqual(t, "told only", w.decideTurn(turn, "reject", object{"digest": turn.Digest, "reason": "Not <b>so</b>."}).Review, models.Rejected)
	told := run.awaitTurn(2)
	wantText(t, told.Prompt, `I did not undo your edits to "a.txt", "b.txt"`, "Not <b>so</b>.")
	wantText(t, w.cardText(turn), "Rejected from api", "still on disk", "Not <b>so</b>.")
	w.sh("rm a.txt b.txt")
	wantText(t, w.cardText(turn), "no longer on disk")
	wantEqual(t, "the record", run.turnDecisions(), "approve turn 1, reopen turn 1, reject turn 1")

	wantEqual(t, "the review of a turn with no changes", told.Review, "")
	wantRefusal(t, w.call("POST", cardAPI(told, "/approve"), object{"digest": told.Digest}), 409, "nothing_to_review")
}

func TestRejectionUndoesOrDecidesNothing(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	turn := run.turn("write a.txt one", "edit README.md Shop Store")
	w.write("a.txt", "mine\n")
	rejection := object{"digest": turn.Digest, "undo": true}
	wantRefusal(t, w.call("POST", cardAPI(turn, "/reject"), rejection), 409, "conflict", "a.txt")
	wantRefusal(t, w.call("POST", cardAPI(turn, "/undo"), nil), 409, "conflict", "a.txt")
	wantEqual(t, "the files", w.read("a.txt")+w.read("README.md"), "mine\n# Store\n")
	wantEqual(t, "the record", run.turnDecisions(), "")

	w.write("a.txt", "one\n")
	wantEqual(t, "the review", w.decideTurn(turn, "reject", rejection).Review, models.Rejected)
	wantText(t, run.awaitTurn(2).Prompt, `I undid your edits to "README.md", "a.txt"`)
	wantText(t, w.cardText(turn), "Rejected and undone", "no longer on disk")
	wantEqual(t, "cards for the undo", len(run.turns().Between)+run.awaitTurn(2).FileCount, 0)
	wantEqual(t, "taken back", w.decideTurn(turn, "reopen", nil).Review, models.Undone)
	wantRefusal(t, w.call("POST", cardAPI(turn, "/approve"), rejection), 409, "decided", "Redo")

	for _, paths := range [][]string{{}, {"../.gitconfig"}} {
		wantRefusal(t, w.call("POST", cardAPI(turn, "/redo"), object{"paths": paths}), 400, "bad_path")
	}
	wantEqual(t, "half redone", w.decideTurn(turn, "redo", object{"paths": []string{"a.txt"}}).Review, models.Pending)
	wantEqual(t, "the files", w.read("a.txt")+w.read("README.md"), "one\n# Shop\n")
	wantText(t, w.cardText(turn), "Undone: 1 of 2 files. Still on disk: 1.")
	wantEqual(t, "the record", run.turnDecisions(), `undo turn 1, reject turn 1, reopen turn 1, redo "a.txt" in turn 1`)
}

func TestVerdictCarriesTheCommentsThatWait(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	for i, action := range []string{"approve", "reject"} {
		turn := run.turn("write a.txt " + action)
		w.ok("POST", cardAPI(turn, "/comments"), object{"path": "a.txt", "line": 1, "body": "On " + action})
		w.decideTurn(turn, action, object{"digest": turn.Digest})
		wantText(t, run.awaitTurn(2*i+2).Prompt, "a.txt", "On "+action)
	}
}

func TestRejectionTypesNothingOfItsOwnIntoAShell(t *testing.T) {
	w := servedWorld(t)
	run := w.start("echo x > a.txt; echo ready; cat > ../typed")
	run.awaitOutput("ready")
	turn := decode[models.Turn](t, run.post("/turns", nil))
	w.ok("POST", cardAPI(turn, "/comments"), object{"path": "a.txt", "line": 1, "body": "Why?"})
	w.decideTurn(turn, "reject", object{"digest": turn.Digest, "undo": true})
	run.post("/input", object{"data": "end\n\x04"})
	run.awaitEnd()
	wantEqual(t, "what the command read", w.read("../typed"), "end\n")
	wantEqual(t, "the files of the turn after the undo", filesOf(run.awaitTurn(2)), "")
}

func TestUndoIsNotBlamedOnAnAgent(t *testing.T) {
	w := servedWorld(t)
	w.write("old.txt", "kept\nwhole\n")
	run, other := w.scripted(), w.scripted()
	first := run.turn("write new/a.txt one", "edit README.md Shop Store", "shell mv old.txt moved.txt")
	other.turn("say hello")
	run.prompt("write b.txt two", "await ../go", "edit README.md Shop Stall")
	run.awaitOpenTurn("added write b.txt")
	other.prompt("await ../go2")
	other.awaitOpenTurn("")
	w.decideTurn(first, "undo", nil)
	w.write("../go2", "")
	wantEqual(t, "the other run's files", filesOf(other.awaitTurn(2)), "")
	w.write("../go", "")
	second := run.awaitTurn(2)
	wantEqual(t, "the files", filesOf(second), "modified edit README.md, added write b.txt")
	wantText(t, w.ok("GET", cardAPI(second, "/patch"), nil), "-# Shop\n+# Stall\n")
	wantText(t, w.cardText(second), "An undo or redo was made")

	w.decideTurn(second, "undo", nil)
	w.decideTurn(first, "redo", nil)
	w.write("hand.txt", "mine\n")
	run.turn("say hello")
	between := run.turns().Between
	wantEqual(t, "cards between turns", len(between), 1)
	wantEqual(t, "changes between turns", filesOf(between[0]), "added unknown hand.txt")
	wantRefusal(t, w.call("POST", cardAPI(between[0], "/undo"), nil), 409, "nothing_to_review")
}

func TestAMistypedSelectionRestoresNothing(t *testing.T) {
	w := servedWorld(t)
	turn := w.scripted().turn("write a.txt one", "write b.txt two")
	for _, field := range []string{"path", "files"} {
		wantRefusal(t, w.call("POST", cardAPI(turn, "/undo"), object{field: "a.txt", "digest": turn.Digest}), 400, "bad_body", field, "paths")
	}
	wantRefusal(t, w.call("POST", cardAPI(turn, "/undo"), object{"digest": "another"}), 409, "stale")
	wantEqual(t, "the files", w.read("a.txt")+w.read("b.txt"), "one\ntwo\n")
	w.decideTurn(turn, "undo", object{"digest": turn.Digest})
	wantRefusal(t, w.call("POST", cardAPI(turn, "/redo"), object{"path": "a.txt"}), 400, "bad_body")
	wantEqual(t, "whether a.txt is back", w.exists("a.txt"), false)
}
