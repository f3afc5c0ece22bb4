package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// dragAcross drags the mouse from the start of one element to the end of another.
func (b *tab) dragAcross(from, to string) {
	b.t.Helper()
	at := eval[[4]float64](b, fmt.Sprintf(`((a, z) => [a.left + 1, a.top + 6, z.right - 4, z.bottom - 6])
		(document.querySelector(%s).getBoundingClientRect(), document.querySelector(%s).getBoundingClientRect())`, js(from), js(to)))
	for _, event := range []input.DispatchMouseEventParams{
		{Type: "mousePressed", X: at[0], Y: at[1]}, {Type: "mouseMoved", X: at[2], Y: at[3]}, {Type: "mouseReleased", X: at[2], Y: at[3]},
	} {
		event.Button, event.Buttons, event.ClickCount = "left", 1, 1
		_, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, event)
		must(b.t, err)
	}
}

// pasted gives what Ctrl+V puts in a text field.
func (b *tab) pasted() string {
	b.t.Helper()
	eval[bool](b, `(window.probe = document.createElement("textarea"), (document.querySelector("dialog[open]") ?? document.body).append(probe), probe.focus(), true)`)
	b.pressWithCtrl("v", 86)
	return eval[string](b, "(probe.remove(), probe.value)")
}

func (b *tab) pressWithCtrl(key string, code int64) {
	b.t.Helper()
	for _, event := range []input.DispatchKeyEventParams{{Type: "rawKeyDown"}, {Type: "keyUp"}} {
		event.Key, event.WindowsVirtualKeyCode, event.Modifiers = key, code, 2
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
		must(b.t, err)
	}
}

func TestEvidenceDialogCopiesExactText(t *testing.T) {
	w := servedWorld(t)
	run := w.printed(strings.Repeat("earlier\n", 30) + "\tindented\tby tabs\n\n\n  two  spaces\nneedle <b>&amp;</b> ```\n" +
		strings.Repeat("long ", 60) + "end\n日本語 é no\u00a0break\n\n" + strings.Repeat("later\n", 30))
	b := w.browse("/search?q=needle")
	b.click(".match")
	b.awaitText("dialog .line.hit", "needle")
	want := run.context("line=35").Text
	wantText(t, want, "\tindented\tby tabs\n\n\n  two")
	b.shoot("evidence-hit")
	b.dragAcross(".line:first-child", ".line:last-child")
	b.pressWithCtrl("c", 67)
	wantEqual(t, "dragged and copied", b.pasted(), want)

	b.click("#earlier")
	b.await(`document.querySelector(".line").dataset.n == 7`)
	want = run.context("line=35&before=28").Text
	b.click("[data-copy='#evidence-text']")
	b.await(`document.querySelector("[data-copied=Copied]")`)
	wantEqual(t, "copied by the button", b.pasted(), want)
	b.click("[data-copy='#evidence-markdown']")
	wantText(t, b.pasted(), "lines 7–43", "````text\n"+want+"\n````\n")
	b.click("[data-copy='#evidence-link']")
	link := b.pasted()
	b.click("dialog [aria-label=Close]")
	b.awaitGone("dialog")
	b.visit(link)
	wantEqual(t, "the window at its own address", strings.Join(b.texts("main .line"), ""), want+"\n")
	b.shoot("evidence-page")

	b.visit(w.server().URL() + "/runs/" + run.id + "/evidence?line=35&before=3&after=3")
	b.dragAcross(".line:first-child", ".line:last-child")
	b.pressWithCtrl("c", 67)
	wantEqual(t, "a window that starts and ends blank", b.pasted(), run.context("line=35&before=3&after=3").Text)

	b.fill("[name=toLine]", "37")
	b.fill("#new-note", "a span")
	b.click("#new-pin button")
	b.awaitText("#dialog-title", "a span")
	wantEqual(t, "the pinned lines", fmt.Sprint(run.pins()[0].Line, run.pins()[0].ToLine), "35 37")
}

func TestSelectionIsPinnedNotedAndGivenAttachments(t *testing.T) {
	w := servedWorld(t)
	run := w.start(`printf '=== RUN   TestCheckoutRetry\n--- FAIL: TestCheckoutRetry\n    charges = 2, want 1\nFAIL\n'; sleep 600`)
	b := run.browse()
	b.awaitScreen("want 1")
	b.click(".tab:has([value=evidence])")
	b.awaitText("#pins", "Nothing is pinned")
	b.dragAcross(".xterm-rows > :nth-child(2)", ".xterm-rows > :nth-child(3)")
	b.click("#pin")
	b.awaitText("dialog .line.hit", "charges")
	wantEqual(t, "the pinned text", run.pins()[0].Text, "--- FAIL: TestCheckoutRetry\n    charges = 2, want 1")
	b.press("Double charge")
	b.awaitText("#dialog-title", "Double charge")
	b.press(" reproduced")
	b.awaitText("#dialog-title", "Double charge reproduced")
	for name, content := range map[string]string{"gateway.log": "201\n201\n", "receipts.png": samplePNG(t)} {
		w.write("../"+name, content)
		b.do(chromedp.SetUploadFiles(chromedp.CSS(".attach input"), []string{filepath.Join(w.home, name)}))
		b.awaitText("dialog .attachment", name)
	}
	b.await(`document.querySelector("dialog .attachment img").naturalWidth == 40`)
	b.shoot("evidence-pin")
	b.do(chromedp.MouseClickXY(5, 5))
	b.awaitGone("dialog")
	b.awaitText("#pins .pin", "gateway.log")
	b.awaitText("#pin-count", "1")
	b.shoot("evidence-tab")

	b.asPhone()
	b.setScheme("dark")
	b.click(".switch label:has([value=review])")
	b.shoot("evidence-tab-phone")
	b.click("#pins .pin > a")
	b.awaitText("#note", "Double charge reproduced")
	b.shoot("evidence-phone")
	eval[bool](b, "(window.confirm = () => true, true)")
	b.click("#unpin")
	b.awaitText("#new-pin", "Pin")
	wantEqual(t, "files left", len(w.artifactFiles()), 0)
}

func TestScrubberShowsEarlierScreensAndMarks(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	first := run.turn("shell echo broken; exit 3", "say first answer")
	eventually(t, "the answer", func() bool { return strings.Contains(run.transcript(), "● first answer") })
	run.pin(object{"note": "after the first"})
	run.turn("say second answer")
	b := run.browse()
	b.awaitScreen("second answer")
	b.await(`["turn", "pin", "error"].every(kind => document.querySelector("#marks .at-" + kind))`)
	b.click("#marks .at-pin")
	b.awaitText(".frame", "first answer")
	if frame := b.texts(".frame")[0]; strings.Contains(frame, "second") {
		t.Errorf("the pin's frame shows what came later:\n%s", frame)
	}
	b.await(`document.querySelector("#scrubber").value < 1000`)
	b.setScheme("dark")
	b.shoot("replay")
	b.click("#frame-end")
	b.awaitGone(".frame")
	b.await(`document.querySelector("#scrubber").value == 1000`)
	b.click("#scrubber")
	b.press(kb.Home)
	b.awaitText(".replaying", "0:00.0")
	wantEqual(t, "the first frame", strings.TrimSpace(b.texts(".frame")[0]), "")
	b.press(kb.End)
	b.awaitGone(".frame")

	b.asPhone()
	b.visit(fmt.Sprintf("%s/runs/%s?eventId=%d", w.server().URL(), run.id, first.EndEvent))
	b.awaitText(".frame", "broken")
	b.shoot("replay-phone")
	b.click("#pin")
	b.awaitText("dialog", "Turn 1")
	wantEqual(t, "the moment pinned from a frame", run.pins()[1].EventID, first.EndEvent)
}

func TestFramesAgreeWithTheTextAcrossCheckpoints(t *testing.T) {
	w := servedWorld(t)
	run := w.start("seq 500000")
	ended := run.awaitEnd()
	type frame struct {
		EventID int64
		Text    string
	}
	for _, line := range []int{10, 250000, 499000} {
		written := run.context(fmt.Sprint("eventId=", run.context(fmt.Sprint("line=", line)).EventID))
		got := decode[frame](t, w.ok("GET", run.api(fmt.Sprint("/screen?eventId=", written.EventID)), nil))
		wantText(t, "\n"+got.Text+"\n", fmt.Sprint("\n", written.ToLine, "\n"))
		at := run.pin(object{"eventId": written.EventID}).At.Sub(ended.StartedAt).Milliseconds()
		before, after := decode[frame](t, w.ok("GET", run.api(fmt.Sprint("/screen?ms=", at-1)), nil)), decode[frame](t, w.ok("GET", run.api(fmt.Sprint("/screen?ms=", at+1)), nil))
		if before.EventID >= written.EventID || after.EventID < written.EventID {
			t.Errorf("event %d came at %d ms, but the frames around that are of events %d and %d", written.EventID, at, before.EventID, after.EventID)
		}
	}
	wantEqual(t, "the last frame", decode[frame](t, w.ok("GET", run.api("/screen"), nil)).EventID, ended.LastEvent)
	wantRefusal(t, w.call("GET", run.api("/screen?eventId=99999999"), nil), 404, "no_such_event")
}

func TestAsciinemaPlaysTheCast(t *testing.T) {
	player, err := exec.LookPath("asciinema")
	if err != nil {
		t.Skip("asciinema is not on PATH")
	}
	w := servedWorld(t)
	run := w.printed("\x1b[31mred\x1b[0m \"é\" 日本語\nlast line\n")
	w.write("run.cast", w.ok("GET", run.api("/recording?format=cast"), nil))
	term := w.terminal(player, "cat", "run.cast")
	wantEqual(t, "exit code", term.wait(), 0)
	wantText(t, term.text(), "red \"é\" 日本語\nlast line")
}
