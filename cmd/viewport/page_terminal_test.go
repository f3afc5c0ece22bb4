package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"viewport/models"
	"viewport/runner/screen"
)

// awaitExactScreen waits until the page shows just this.
func (b *tab) awaitExactScreen(want string) {
	b.t.Helper()
	got := ""
	defer func() { wantEqual(b.t, "the screen", got, want) }()
	eventually(b.t, "the right screen", func() bool {
		got = b.screenText()
		return got == want
	})
}

// castOutput gives what a sample recording printed, an event at a time.
func castOutput(t *testing.T, name string) (cols, rows int, output []string) {
	file, err := os.Open(filepath.Join("..", "..", "runner", "screen", "testdata", name+".cast.gz"))
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	lines := json.NewDecoder(unzipped)
	var header struct{ Width, Height int }
	must(t, lines.Decode(&header))
	for lines.More() {
		var event [3]any
		if must(t, lines.Decode(&event)); event[1] == "o" {
			output = append(output, event[2].(string))
		}
	}
	return header.Width, header.Height, output
}

func (r testRun) inputEvents() (count int) {
	for _, e := range r.events() {
		if e.Type == "input" || e.Type == "resize" && e.ID > 1 {
			count++
		}
	}
	return count
}

func TestReloadShowsTheScreenAndWritesNothing(t *testing.T) {
	w := servedWorld(t)
	b := newBrowser(t)
	for _, name := range []string{"claude", "codex", "gemini", "vim"} {
		cols, rows, output := castOutput(t, name)
		parts := []string{strings.Join(output[:len(output)/2], ""), strings.Join(output[len(output)/2:len(output)*4/5], "")}
		w.write("../1", parts[0])
		w.write("../2", parts[1])
		run := testRun{w, decode[models.Run](t, w.ok("POST", "/api/runs", object{"cwd": w.home, "cols": cols, "rows": rows, "command": `stty raw -echo
			for part in 1 2; do until [ -e go$part ]; do sleep 0.01; done; rm go$part; cat $part; done; sleep 600`})).ID}
		b.visit(w.server().URL() + "/runs/" + run.id)
		b.click("#terminal")
		reference := screen.New(screen.Options{Cols: cols, Rows: rows})
		for i, part := range parts {
			reference.Write(1, time.Now(), []byte(part))
			want := strings.TrimRight(strings.ReplaceAll(strings.Join(reference.View().Rows, "\n"), "\u00a0", " "), " \n")
			w.write(fmt.Sprint("../go", i+1), "")
			b.awaitExactScreen(trimRows(want)) // as xterm.js drew it from the live bytes, queries and all
			b.do(chromedp.Reload())
			b.awaitExactScreen(trimRows(want))
		}
		run.post("/kill", nil)
		wantEqual(t, name+": writes and resizes", run.inputEvents(), 0)
	}
}

func trimRows(text string) string {
	rows := strings.Split(text, "\n")
	for i := range rows {
		rows[i] = strings.TrimRight(rows[i], " ")
	}
	return strings.Join(rows, "\n")
}

func TestVimIsUsedAcrossAReload(t *testing.T) {
	if _, err := exec.LookPath("vim"); err != nil {
		t.Skip("this test needs vim")
	}
	w := servedWorld(t)
	run := w.start("vim -u NONE -N README.md")
	b := run.browse()
	b.awaitScreen("# Shop")
	b.click("#terminal")
	b.press("oalpha 世界")
	b.awaitScreen("-- INSERT --")
	b.awaitScreen("alpha 世界")
	before := b.screenText()
	b.do(chromedp.Reload())
	b.awaitExactScreen(before)
	b.click("[value=up]") // vim has asked for application cursor keys
	b.click("[value=esc]")
	b.await(`!document.querySelector(".xterm-rows").textContent.includes("INSERT")`)
	b.click("#terminal")
	b.press("A!" + kb.Escape + ":wq\r")
	run.awaitEnd()
	wantEqual(t, "the file", w.read("README.md"), "# Shop!\nalpha 世界\n")
	b.awaitText(".turn[data-state=closed] .add", "alpha 世界")
}

func TestFastTypingAndALargePasteArriveInOrder(t *testing.T) {
	w := servedWorld(t)
	typed, pasted := countTo(150, "é"), countTo(160_000, " ")
	want := typed + pasted + "end"
	run := w.start(fmt.Sprintf("stty raw -echo; echo ready; head -c %d >../got", len(want)))
	b := run.browse()
	b.awaitScreen("ready")
	b.click("#terminal")
	b.press(typed)
	eval[bool](b, fmt.Sprintf(`{ const clipboardData = new DataTransfer(); clipboardData.setData("text/plain", %s);
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData})) }`, js(pasted)))
	b.press("end")
	run.awaitEnd()
	wantEqual(t, "what arrived", w.read("../got"), want)
}

func TestTenTabsStayUsable(t *testing.T) {
	for name, inWindow := range map[string]bool{"tabs": false, "windows": true} {
		t.Run(name, func(t *testing.T) {
			w := servedWorld(t)
			run := w.start("cat")
			tabs := []*tab{run.browse()}
			for len(tabs) < 10 {
				next := tabs[0].newTab(chromedp.WithNewWindow(inWindow))
				next.visit(w.server().URL() + "/runs/" + run.id)
				tabs = append(tabs, next)
			}
			for i, b := range tabs {
				b.toFront()
				b.click("#terminal")
				b.press(fmt.Sprint("tab", i, "\r"))
				b.awaitScreen(fmt.Sprint("tab", i, "tab", i))
			}
		})
	}
}

func residentMB(t *testing.T, pid int) int {
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	must(t, err)
	kB, err := strconv.Atoi(strings.TrimSpace(string(out)))
	must(t, err)
	return kB >> 10
}

func TestAFloodLeavesKillAndMemoryAlone(t *testing.T) {
	w := servedWorld(t)
	run := w.start("trap 'echo; echo the end; exit' TERM; yes " + strings.Repeat("flood", 14))
	b := run.browse()
	b.awaitScreen("floodflood")
	stream := open(t, "GET", w.server().URL()+run.api("/terminal?after=0"), nil)
	defer stream.Body.Close()
	const step = 48 << 20
	var sizes []int
	for range 3 {
		_, err := io.CopyN(io.Discard, stream.Body, step)
		must(t, err)
		sizes = append(sizes, residentMB(t, w.server().PID))
	}
	if grown := sizes[2] - sizes[0]; grown > step>>20 {
		t.Errorf("the server grew with the output: %v MB", sizes)
	}
	b.click("#kill")
	b.awaitText("#status", "Killed")
	b.awaitScreen("the end")
}

func TestPageControlsARunAndSaysWhenTheServerIsLost(t *testing.T) {
	w := servedWorld(t)
	run := w.detach("--name", "<img src=x>", "--", "sh", "-c", "trap 'echo interrupted' INT; while :; do read line; done")
	b := run.browse()
	b.awaitText("#runs", "<img src=x>")
	b.click("[value=ctrl-c]")
	b.awaitScreen("interrupted")
	b.click("#pause")
	b.awaitText("#status", "Paused")
	b.click("#resume")
	b.awaitText("#status", "Running")
	b.click("#terminal")
	b.press("x")

	port := w.crash()
	b.awaitText(".offline", "lost the server")
	b.shoot("offline")
	w.viewport(port)
	b.awaitGone(".offline")
	w.detach("--name", "another", "--", "true")
	b.awaitText("#runs", "another")

	b.click("#kill")
	b.awaitGone(".steer")
	var size struct{ Cols int }
	for _, e := range run.events() {
		if e.Type == "resize" {
			must(t, json.Unmarshal(e.Data, &size))
		}
	}
	if size.Cols < 80 {
		t.Errorf("the terminal has %d columns at 1440 px", size.Cols)
	}
	eval[bool](b, `!!(window.confirm = () => true)`)
	b.click("#delete")
	b.await(`location.pathname == "/"`)
	wantEqual(t, "the deleted run's page", w.call("GET", "/runs/"+run.id, nil).status, 404)
}
