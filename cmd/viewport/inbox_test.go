package main

import (
	"fmt"
	"strings"
	"testing"

	"viewport/models"
	"viewport/runner/review"
)

func (w *world) inbox() review.Inbox {
	w.t.Helper()
	return decode[review.Inbox](w.t, w.ok("GET", "/api/inbox", nil))
}

func TestInboxDecidesARunsTurnsTogether(t *testing.T) {
	w := servedWorld(t)
	wantText(t, w.page("/inbox").Find("#inbox").Text(), "Nothing waits")
	run := w.scripted()
	run.turn("write a.txt one")
	stale := object{"digest": w.inbox().Reviews[0].Digest}
	run.turn("edit a.txt one two")
	run.prompt("ask shell true")
	w.awaitApproval("true")
	run.awaitActivity(models.Waiting)
	page := w.page("/inbox")
	wantEqual(t, "the counts", page.Find("title, #rail-count, #dock-count, #inbox-head .count").Text(), "(2) Viewport222")
	wantEqual(t, "the cards", page.Find(".ask h2, .batch h2").Text(), "Run this command?Review turns 1 to 2")

	wantRefusal(t, w.call("POST", run.api("/approve"), stale), 409, "stale")
	wantRefusal(t, w.call("POST", run.api("/approve"), nil), 400, "bad_body")
	wantRefusal(t, w.call("POST", "/api/runs/none/approve", stale), 404, "not_found")
	wantEqual(t, "the record", run.deciders(), "")
	verdict := object{"digest": w.inbox().Reviews[0].Digest}
	run.post("/approve", verdict)
	wantRefusal(t, w.call("POST", run.api("/reject"), verdict), 409, "decided")
	wantEqual(t, "the record", run.deciders(), "approve turn 1 by api, approve turn 2 by api")
	wantEqual(t, "the count", w.inbox().Count, 1)
}

func TestRejectingTurnsTogetherUndoesFromTheNewestAndTellsOnce(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	run.turn("write a.txt one")
	run.turn("write b.txt one")
	run.turn("edit b.txt one two")
	w.write("a.txt", "mine\n")
	refused := w.call("POST", run.api("/reject"), object{"digest": w.inbox().Reviews[0].Digest, "undo": true, "reason": "too soon"})
	wantRefusal(t, refused, 409, "conflict", "after turn 1 were undone", "a.txt")
	wantEqual(t, "the files", w.sh("cat *.txt"), "mine\n")
	left := w.inbox().Reviews[0].Turns
	wantEqual(t, "what is unreviewed", fmt.Sprint(len(left), " ", left[0].Number), "1 1")
	steers := run.steers()
	wantEqual(t, "the steers", len(steers), 1)
	wantText(t, steers[0].Text, "in turn 2. I undid", "in turn 3. I undid", "too soon")
	wantEqual(t, "turn 1 is named", strings.Contains(steers[0].Text, "turn 1"), false)
}

func TestAVerdictCoversNoMoreTurnsThanItsCardShows(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	for i := range 22 {
		run.turn(fmt.Sprint("write a.txt ", i))
	}
	card := w.page("/inbox").Find(".batch")
	wantEqual(t, "the turns shown", card.Find(".turn").Length(), 20)
	wantText(t, card.Text(), "leaves out 2 later turns")
	run.post("/approve", object{"digest": w.inbox().Reviews[0].Digest})
	wantEqual(t, "the next card", w.page("/inbox").Find(".batch h2").Text(), "Review turns 21 to 22")
}

func TestInboxShowsAllThatTheCommitGateCovers(t *testing.T) {
	run := gatedRun(t)
	run.turn("write first.txt one")
	run.write("between.txt", "by hand\n")
	run.turn("write second.txt two")
	n := run.tailnet()
	paired := n.pair("phone")
	covered := run.page("/inbox").Find(".batch .gate")
	wantText(t, covered.Text(), "all uncommitted work: 3 files", "between.txt")
	wantText(t, n.ask("GET", covered.Find(".diff").AttrOr("hx-get", ""), nil, paired...).body, "by hand")
	wantStatus(t, "approving", n.ask("POST", run.api("/approve"), object{"digest": run.inbox().Reviews[0].Digest}, paired...), 200)
	wantEqual(t, "a token", run.exists(gateToken), true)
}
