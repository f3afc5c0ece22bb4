package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"viewport/models"
	"viewport/runner/review"
)

func TestOddFilesGetHonestRows(t *testing.T) {
	w := servedWorld(t)
	w.sh(`printf 'a\0b' > bin; echo x > mode; echo x > relink; printf 'a\nb\n' > crlf; printf 'end\n' > unended; printf 'caf\351\n' > latin
		seq 50 > before; echo last > gone`)
	w.write("../change.sh", `printf 'a\0bc' > bin; chmod 755 mode; rm relink gone; ln -s mode relink; ln -s /nowhere link; printf 'a\r\nb\r\n' > crlf
		printf end > unended; printf 'caf\351s\n' > latin; mv before after; touch empty; head -c 17000000 /dev/zero > huge
		echo x > 'two
lines'; printf 'if admin \342\200\256 \033[2J\n' > "$(printf 'gpj\342\200\256.sh')"; head -c 9000 /dev/zero | tr '\0' x > long`)
	turn := w.scripted().turn("shell sh ../change.sh")
	rows := w.page(fmt.Sprint("/turns/", turn.ID))
	want := map[string][]string{
		"bin":          {"binary", "3 bytes before, 4 bytes after"},
		"mode":         {"mode only", "to 755", "The content is the same"},
		"relink":       {"link", "A file became a symbolic link"},
		"link":         {"added, link", "/nowhere"},
		"crlf":         {"Only line endings changed: LF before, CRLF after", "[CRLF]"},
		"unended":      {"[no final newline]"},
		"latin":        {"not valid UTF-8", "cafés"},
		"after":        {"renamed", "before → after", "The content is the same"},
		"gone":         {"deleted"},
		"empty":        {"The file is empty"},
		"huge":         {"no diff", "16 M"},
		"long":         {"[4000 bytes more on this line"},
		"two\nlines":   {`"two\nlines"`},
		"gpj\u202e.sh": {`"gpj\u202e.sh"`, "<U+202E> <U+001B>"},
	}
	if len(turn.Files) != len(want) {
		t.Errorf("the turn has %s", filesOf(turn))
	}
	for _, file := range turn.Files {
		row := rows.Find(fmt.Sprintf("#file-%d-%s", turn.ID, file.Key))
		body := w.page(row.Find(".diff").AttrOr("hx-get", ""))
		shown := row.Find("summary").Text() + body.Text() + "[" + body.Find(".remark").AttrOr("data-text", "") + "]"
		wantText(t, shown, append(want[file.Path], "Shell")...)
		if strings.ContainsAny(shown, "\u202e\x1b\r") {
			t.Errorf("%q shows a control character: %q", file.Path, shown)
		}
	}
	wantRefusal(t, w.call("GET", fmt.Sprintf("/turns/%d/files/%s/image", turn.ID, turn.Files[0].Key), nil), 404, "not_found")
	wantRefusal(t, w.call("GET", fmt.Sprintf("/turns/%d/files/%s?digest=other", turn.ID, turn.Files[0].Key), nil), 409, "stale")
}

func TestCommentsAreCheckedAndSentOnce(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	turn := run.turn(`write cart.go $'one\ntwo\e[201~\nthree'`, "shell rm README.md")
	comments := fmt.Sprint("/api/turns/", turn.ID, "/comments")
	for cause, body := range map[string]object{
		"did not change":    {"path": "other.go", "line": 1, "body": "x"},
		"no line 4":         {"path": "cart.go", "line": 2, "toLine": 4, "body": "x"},
		"count from 1":      {"path": "cart.go", "body": "x"},
		"old or new":        {"path": "cart.go", "line": 1, "side": "left", "body": "x"},
		"empty":             {"path": "cart.go", "line": 1, "body": " "},
		"control character": {"path": "cart.go", "line": 1, "body": "a\x03"},
	} {
		wantRefusal(t, w.call("POST", comments, body), 400, "bad_comment", cause)
	}
	add := func(path string, line, toLine int, body string) string {
		created := w.call("POST", comments, object{"path": path, "line": line, "toLine": toLine, "body": body})
		wantEqual(t, "status", created.status, 201)
		return fmt.Sprint(comments, "/", decode[models.Comment](t, created.body).ID)
	}
	kept := add("cart.go", 2, 3, "Name these.")
	add("README.md", 1, 0, "Why?")
	w.ok("DELETE", add("cart.go", 1, 0, "Never mind."), nil)

	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() { w.call("POST", comments+"/send", nil) })
	}
	senders.Wait()
	wantEqual(t, "the prompt", run.awaitTurn(2).Prompt, "Please address these review comments. Paths are from "+w.project+`.

In README.md, line 1 of the version before the change:
    1: # Shop
Comment: Why?

In cart.go, lines 2-3:
    2: two<U+001B>[201~
    3: three
Comment: Name these.`)
	wantEqual(t, "the next prompt", run.turn("say next").Prompt, "say next")
	wantRefusal(t, w.call("POST", comments+"/send", nil), 409, "nothing_to_send")
	wantRefusal(t, w.call("DELETE", kept, nil), 409, "sent")

	add("cart.go", 1, 0, "Too late.")
	run.post("/kill", nil)
	run.awaitEnd()
	wantEqual(t, "sending to an ended run", w.call("POST", comments+"/send", nil).status, 409)
	var sent []bool
	for _, comment := range decode[struct{ Comments []models.Comment }](t, w.ok("GET", comments, nil)).Comments {
		sent = append(sent, comment.SentAt != nil)
	}
	wantEqual(t, "sent", fmt.Sprint(sent), "[true true false]")
}

func TestUnsentCommentsGoWithADecision(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	turn := run.turn("write a.txt one")
	w.ok("POST", fmt.Sprint("/api/turns/", turn.ID, "/comments"), object{"path": "a.txt", "line": 1, "body": "Too few."})
	w.ok("POST", fmt.Sprint("/api/turns/", turn.ID, "/reject"), object{"digest": turn.Digest, "reason": "Try again."})
	wantText(t, run.awaitTurn(2).Prompt, "Try again.", "In a.txt, line 1:", "Too few.")
}

func TestTurnsAreAddedUpHonestly(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	wantText(t, w.page("/runs/"+run.id+"/diff?since=approved").Text(), "No net change", "no turn is approved yet")
	first := run.turn("write a.txt one", "write scratch.txt x")
	w.sh("echo mine >> a.txt; echo mine > notes.txt")
	second := run.turn("shell echo two >> a.txt; rm scratch.txt", "write b.txt bee")
	spanOf := func(query string) (span review.Span, files string) {
		span = decode[review.Span](t, w.ok("GET", run.api("/diff"+query), nil))
		return span, filesOf(models.Turn{Files: span.Files})
	}
	whole, files := spanOf("")
	wantEqual(t, "files", files, "added unknown a.txt, added write b.txt")
	wantEqual(t, "mixed", fmt.Sprint(whole.Mixed), "["+whole.Files[0].Key+"]")
	wantText(t, w.page("/runs/"+run.id+"/diff").Find(".span").Text(), "hold those edits too", "between turns are left out")
	w.write("../run.patch", w.ok("GET", run.api("/patch"), nil))
	wantEqual(t, "the patched clone", strings.TrimSpace(w.sh("git clone -q . ../copy && cd ../copy && git apply ../run.patch && cat a.txt b.txt")), "one\nmine\ntwo\nbee")
	wantRefusal(t, w.call("GET", run.api("/diff?since=ever"), nil), 400, "bad_query")

	w.ok("POST", fmt.Sprint("/api/turns/", first.ID, "/approve"), object{"digest": first.Digest})
	w.ok("POST", fmt.Sprint("/api/turns/", second.ID, "/undo"), object{"paths": []string{"b.txt"}})
	since, files := spanOf("?since=approved")
	wantEqual(t, "files since the approval", files, "modified shell a.txt, deleted shell scratch.txt")
	wantText(t, strings.Join(since.Caveats, "\n"), "Undone changes are left out: turn 2.")
	wantText(t, w.page("/runs/"+run.id+"/diff/files/"+since.Files[0].Key+"?since=approved").Find(".add").Text(), "two")
}
