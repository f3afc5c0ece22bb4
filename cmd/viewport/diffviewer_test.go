package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"viewport/models"
	"viewport/runner/diffviewer"
)

func reportedEdit(tool, path, before, after string) object {
	return object{"sessionId": "s1", "tool": tool, "path": path, "oldContent": before, "newContent": after}
}

// followTurns opens /stream, and gives a function that waits for its next turn.
func (w *world) followTurns() func() diffviewer.Snapshot {
	response := open(w.t, "GET", w.server().URL()+"/stream", nil)
	w.t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() diffviewer.Snapshot {
		w.t.Helper()
		for lines.Scan() {
			if lines.Text() == "event: turn-complete" && lines.Scan() {
				return decode[diffviewer.Snapshot](w.t, strings.TrimPrefix(lines.Text(), "data: "))
			}
		}
		w.t.Fatalf("the stream ended: %v", lines.Err())
		return diffviewer.Snapshot{}
	}
}

func sidecarText(session string, events ...object) string {
	return js(object{"version": 1, "sessionId": session, "harness": "claude-code", "task": "T-1", "turnNumber": 1, "events": events})
}

func (w *world) leaveSidecar(session string, number int, text string) (name string) {
	w.t.Helper()
	name = fmt.Sprintf(".diffviewer/turns/%s/turn-%d.json", session, number)
	temporary := strings.Replace(name, "turn-", ".tmp-turn-", 1)
	w.write(temporary, text)
	must(w.t, os.Rename(w.path(temporary), w.path(name)))
	return name
}

func (w *world) awaitGone(name string) {
	w.t.Helper()
	eventually(w.t, name+" to be taken", func() bool { return !w.exists(name) })
}

func TestDiffViewerEventsMakeACard(t *testing.T) {
	w := servedWorld(t)
	w.write("src/a.js", "three\n")
	w.write("new.txt", "new\n")
	w.write("emptied.txt", "")
	w.sh("chmod 750 src/a.js")
	for _, edit := range []object{
		reportedEdit("Write", w.path("src/a.js"), "one\n", "two\n"), reportedEdit("Bash", "", "", ""), reportedEdit("write", w.path("new.txt"), "", "new\n"),
		reportedEdit("MultiEdit", w.path("src/a.js"), "two\n", "three\n"), reportedEdit("edit", "emptied.txt", "full\n", ""),
		reportedEdit("edit", "gone.txt", "was here\n", ""),
	} {
		wantEqual(t, "the answer", w.ok("POST", "/event", edit), "")
	}
	w.viewport(w.crash())
	next := w.followTurns()
	w.ok("POST", "/turn-end", object{"sessionId": "s1"})
	w.ok("POST", "/turn-end", object{"sessionId": "s1"})

	snapshot, run := next(), w.awaitRuns(1)
	wantEqual(t, "the turns", len(run.turns().Turns), 1)
	turn := run.awaitTurn(1)
	wantEqual(t, "the files", filesOf(turn), "modified edit emptied.txt, deleted edit gone.txt, added write new.txt, modified write src/a.js")
	wantEqual(t, "the session", fmt.Sprint(snapshot.SessionID, " ", snapshot.TurnNumber), "s1 1")
	wantEqual(t, "isNew", fmt.Sprint(snapshot.Events[2].IsNew, snapshot.Events[3].IsNew), "true false")
	wantEqual(t, "the path", snapshot.Events[3].Path, w.path("src/a.js"))
	wantText(t, snapshot.Events[3].UnifiedDiff, "--- a/src/a.js", "-one\n+three\n")
	b := run.browse()
	b.awaitText(".turn .add", "three")
	b.shoot("reported")

	api := fmt.Sprint("/api/turns/", turn.ID)
	for _, path := range []string{"new.txt", "gone.txt"} {
		wantRefusal(t, w.call("POST", api+"/undo", object{"paths": []string{path}}), http.StatusConflict, "unrecorded", path)
	}
	w.ok("POST", api+"/undo", nil)
	wantEqual(t, "after the undo", w.read("src/a.js")+w.read("emptied.txt")+w.read("new.txt"), "one\nfull\nnew\n")
	wantText(t, w.sh("ls -l src/a.js"), "-rwxr-x---")
	w.ok("POST", api+"/redo", nil)
	w.ok("POST", api+"/approve", object{"digest": turn.Digest})

	receipt := decode[models.Steer](t, w.ok("POST", "/steer", object{"sessionId": "s1", "text": "Go on."}))
	wantEqual(t, "the steer", receipt.State, models.SteerCancelled)
	b.awaitText("#steers", "Go on.")

	w.ok("POST", "/event", reportedEdit("edit", "src/a.js", "three\n", "four\n"))
	w.ok("POST", "/turn-end", object{"sessionId": "s1"})
	second := next()
	wantEqual(t, "the next turn", fmt.Sprint(second.RunID, second.TurnNumber, second.Events[0].Path), run.id+"2src/a.js")
	run.wantReadable()
	w.ok("DELETE", run.api(""), nil)
}

func TestDiffViewerRefusesBadRequests(t *testing.T) {
	w := servedWorld(t)
	wantRefusal(t, w.call("POST", "/event", "{"), http.StatusBadRequest, "bad_body")
	wantRefusal(t, w.call("POST", "/event", object{"tool": "write", "path": "a"}), http.StatusBadRequest, "bad_session")
	for _, path := range []string{"", "a\nb", strings.Repeat("a", 4097)} {
		wantRefusal(t, w.call("POST", "/event", reportedEdit("write", path, "", "x")), http.StatusBadRequest, "bad_path")
	}
	wantRefusal(t, w.call("POST", "/turn-end", object{}), http.StatusBadRequest, "bad_session")
	wantRefusal(t, w.call("POST", "/steer", object{"sessionId": "s1", "text": " "}), http.StatusBadRequest, "no_text")
	wantRefusal(t, w.call("POST", "/steer", object{"sessionId": "s1", "text": "hi"}), http.StatusNotFound, "not_found")

	w.ok("POST", "/event", reportedEdit("write", "nowhere/a.js", "1\n", "2\n"))
	w.ok("POST", "/turn-end", object{"sessionId": "s1"})
	turn := w.newest().awaitTurn(1)
	wantEqual(t, "a turn with no known folder", filesOf(turn), "modified write nowhere/a.js")
	wantRefusal(t, w.call("POST", fmt.Sprint("/api/turns/", turn.ID, "/undo"), nil), http.StatusConflict, "conflict")
}

func TestDiffViewerHooksInsideARunAddNothing(t *testing.T) {
	needCurl(t)
	w := servedWorld(t)
	next := w.followTurns()
	run := w.scripted()
	w.write("../event.json", js(reportedEdit("write", w.path("a.txt"), "", "one\n")))
	turn := run.turn("write a.txt one", "shell mkdir -p .diffviewer/turns/s && touch .diffviewer/turns/s/.pending.jsonl",
		`shell curl -fsd @../event.json $VIEWPORT_URL/event && curl -fsd @../event.json $VIEWPORT_URL/turn-end && touch posted.txt`)
	wantEqual(t, "the turn", filesOf(turn), "added write a.txt, added shell posted.txt")
	snapshot := next()
	wantEqual(t, "the streamed path", snapshot.Events[0].Path, w.path("a.txt"))

	w.awaitGone(w.leaveSidecar(snapshot.SessionID, 1, sidecarText(snapshot.SessionID, reportedEdit("write", "a.txt", "", "one\n"))))
	wantEqual(t, "the number of runs", len(w.allRuns()), 1)
	w.ok("POST", "/steer", object{"sessionId": snapshot.SessionID, "text": "write b.txt two"})
	wantEqual(t, "the steered turn", next().Events[0].File, "b.txt")
}

func TestSidecarsAreReadExactlyOnce(t *testing.T) {
	w := newWorld(t)
	const count = 30
	text := func(n int) string {
		return sidecarText("s1", reportedEdit("edit", fmt.Sprint(n, ".txt"), "a\n", "b\n"))
	}
	for n := 1; n <= count; n++ {
		w.leaveSidecar("s1", n, text(n))
	}
	w.viewport()
	b := w.browse("/settings")
	b.fill("#workspaces form input", "~/shop")
	b.click("#workspaces form button")
	w.awaitGone(".diffviewer/turns/s1/turn-3.json")
	port := w.crash()
	w.leaveSidecar("s1", 1, text(1)) // as if the crash had come before its removal
	w.viewport(port)
	w.awaitGone(fmt.Sprintf(".diffviewer/turns/s1/turn-%d.json", count))
	w.sh("rm -r .diffviewer")
	w.awaitGone(w.leaveSidecar("s1", 1, text(count+1)))

	turns := w.awaitRuns(1).turns().Turns
	wantEqual(t, "the number of turns", len(turns), count+1)
	for i, turn := range turns {
		wantEqual(t, "a turn", fmt.Sprint(filesOf(turn), " ", turn.Task), fmt.Sprint("modified edit ", i+1, ".txt T-1"))
	}
	w.leaveSidecar("s1", 2, "{")
	b.awaitText("#workspaces", "turn-2.json: unexpected end")
	b.shoot("workspaces")
	b.click("#workspaces .workspace button")
	eventually(t, "the folder to be removed", func() bool { return strings.Contains(w.ok("GET", "/api/sidecars", nil), `"added":[]`) })
}

func TestHostileSidecarsLeadNowhere(t *testing.T) {
	w := servedWorld(t)
	w.start("true").awaitEnd() // which makes the project a known workspace
	w.write("../private/secret.txt", "new\n")
	w.write("../private/turn-1.json", sidecarText("linked", reportedEdit("edit", "a.txt", "1\n", "2\n")))
	w.write("ok.txt", "new\n")
	w.sh(`mkdir -p .diffviewer/turns/s1 && ln -s ../private out && ln -s ../private/secret.txt link.txt
		ln -s "$HOME/private" .diffviewer/turns/linked && ln -s "$HOME/private/turn-1.json" .diffviewer/turns/s1/turn-1.json`)
	must(t, syscall.Mkfifo(w.path(".diffviewer/turns/s1/turn-2.json"), 0o600))
	w.leaveSidecar("s1", 3, sidecarText("../../s2", reportedEdit("edit", "ok.txt", "1\n", "2\n")))
	w.leaveSidecar("s1", 4, `{"version": 2}`)
	var edits []object
	for _, path := range []string{"../private/secret.txt", w.path("../private/secret.txt"), "out/secret.txt", "link.txt", ".git/config", "ok.txt"} {
		edits = append(edits, reportedEdit("edit", path, "<b>planted</b>\n", "new\n"))
	}
	w.awaitGone(w.leaveSidecar("s1", 5, sidecarText("s1", edits...)))

	turn := w.awaitRuns(2).awaitTurn(1)
	wantEqual(t, "the files", filesOf(turn), "modified edit ok.txt")
	wantEqual(t, "the paths left out", turn.OmittedCount, 5)
	w.ok("POST", fmt.Sprint("/api/turns/", turn.ID, "/undo"), nil)
	wantEqual(t, "the file outside", w.read("../private/secret.txt"), "new\n")
	wantEqual(t, "the sidecar outside remains", w.exists("../private/turn-1.json"), true)
	eventually(t, "the problems", func() bool {
		return strings.Contains(w.ok("GET", "/api/sidecars", nil), "turn-4.json: its version is 2")
	})
	wantText(t, w.ok("GET", "/api/sidecars", nil), "linked: it is a link", "turn-1.json: it is not a regular", "turn-2.json: it is not a regular", "turn-3.json: its sessionId")
}

func TestServeAddsWorkspaces(t *testing.T) {
	w := newWorld(t)
	_, stderr, _ := w.try("", "serve", "nowhere")
	wantText(t, stderr, "nowhere is no folder and no project file")
	name := w.leaveSidecar("s1", 1, sidecarText("s1", reportedEdit("edit", "a.txt", "1\n", "2\n")))
	w.terminal(binary, "serve", ".").await("Watching for sidecars")
	w.awaitGone(name)

	w.project = w.path("../other")
	name = w.leaveSidecar("s2", 1, sidecarText("s2", reportedEdit("edit", "b.txt", "1\n", "2\n")))
	wantEqual(t, "the running server", w.viewport("serve", "."), w.server().URL())
	w.awaitGone(name)
	wantEqual(t, "the workspace", w.awaitRuns(2).get().Workspace, w.project)
}
