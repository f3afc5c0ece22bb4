package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"viewport/runner/report"
)

func (r testRun) summary() report.Summary {
	r.t.Helper()
	return decode[report.Summary](r.t, r.ok("GET", r.api("/summary"), nil))
}

// playSample prints a recording of an agent in a real run, on a terminal of its size, with its pauses shortened.
func (w *world) playSample(name string) testRun {
	file, err := os.Open("../../runner/screen/testdata/" + name + ".cast.gz")
	must(w.t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	must(w.t, err)
	cast, script, previous := json.NewDecoder(unpacked), "", 0.0
	var size struct{ Width, Height int }
	must(w.t, cast.Decode(&size))
	for cast.More() {
		var event [3]any
		if must(w.t, cast.Decode(&event)); event[1] == "o" {
			if event[0].(float64)-previous > 0.02 {
				script += "sleep 0.02\n"
			}
			script, previous = script+"printf %s '"+strings.ReplaceAll(event[2].(string), "'", `'\''`)+"'\n", event[0].(float64)
		}
	}
	w.write("../"+name, script)
	run := w.start("stty raw -echo; head -c 1 >/dev/null; sh ../" + name)
	run.post("/resize", object{"cols": size.Width, "rows": size.Height})
	eventually(w.t, "the sample to play", func() bool {
		w.call("POST", run.api("/input"), object{"data": "\n"})
		ended := run.get()
		return !ended.Active()
	})
	return run
}

func TestTranscriptsOfRecordedAgentsHoldTheConversation(t *testing.T) {
	t.Parallel()
	w := servedWorld(t)
	for _, agent := range []string{"claude", "codex", "gemini"} {
		run := w.playSample(agent)
		transcript, at := run.transcript(), 0
		for _, phrase := range []string{
			"Add a greeting helper.", "Added greet.py, used it in main.py and updated the changelog.", "Make it friendlier.", "The greeting is friendlier now.",
		} {
			if strings.Count(transcript, phrase) != 1 || strings.Index(transcript, phrase) < at {
				t.Errorf("%s: %q is not there once and in order:\n%s", agent, phrase, transcript)
			}
			at = strings.Index(transcript, phrase)
			wantText(t, w.ok("GET", "/api/search?run="+run.id+"&q="+strings.ReplaceAll(phrase, " ", "+"), nil), run.id)
		}
		wantEqual(t, agent+" shows a spinner", strings.Contains(transcript, "esc to interrupt"), false)
		wantEqual(t, agent+" errors", fmt.Sprint(run.summary().Signals.Errors), "[]")
	}
}

func TestTranscriptOfPlainOutputHasItsStatusEventsInPlace(t *testing.T) {
	t.Parallel()
	run := servedWorld(t).start(`stty -echo; printf '10%%\r50%%\r100%%\n%0500d\nsame\nsame\n' 7; read x; seq 100`)
	run.awaitOutput("same\r\nsame\r\n")
	run.post("/pause", nil)
	run.post("/resume", nil)
	run.post("/input", object{"data": "\n"})
	run.awaitEnd()
	heading, body, _ := strings.Cut(run.transcript(), "\n\n")
	wantText(t, heading, "Run:     "+run.id, "Folder:  "+run.project, "Ended:")
	wantEqual(t, "the transcript", regexp.MustCompile(` at \S+Z`).ReplaceAllString(body, ""),
		fmt.Sprintf("100%%\n%0500d\nsame\nsame\n[paused]\n[resumed]\n%s\n[exited 0]\n", 7, countTo(100, "\n")))
}

func TestSummaryFindsSignalsAsTheRunGoesOn(t *testing.T) {
	t.Parallel()
	w := servedWorld(t)
	w.write("job.sh", `stty -echo
printf '<viewport:mile'; read x; printf 'stone \033[32mname="built"\033[0m />\n0 errors\n'
for i in 1 2 3; do printf '\r\033[K<viewport:result status="ok"/>'; done
printf '\n%070d <viewport:note text="over the edge"/>\n' 0
echo 'src/cart.go:3: error: no price'; seq 60000; read x
echo '<viewport:milestone name="built"/>'; echo 'FAIL again'; exit 3`)
	run := w.start("sh job.sh")
	run.awaitOutput("<viewport:mile")
	wantEqual(t, "milestones", len(run.summary().Signals.Milestones), 0)
	run.post("/input", object{"data": "\n"})
	run.awaitOutput("60000")
	eventually(t, "the scrubber's mark", func() bool { return run.page("/runs/"+run.id).Find(".at-error").Length() == 1 })
	wantEqual(t, "errors so far", run.summary().Signals.ErrorLines, 1)
	run.post("/input", object{"data": "\n"})
	run.awaitEnd()
	summary := run.summary()
	wantText(t, summary.Text, "Status:  exited 3", "Last:    FAIL again\n", "Results:\n- ok\n\nMilestones:\n- built\n\nNotes:\n- over the edge\n\n",
		"errors:\n- src/cart.go:3: error: no price\n- FAIL again\n\nFiles named:\n- src/cart.go\n")
	wantEqual(t, "bytes", summary.Output.Bytes, int64(len(run.recording())))
	wantEqual(t, "lines", summary.Output.Lines, 60007)
	wantEqual(t, "inputs", summary.Counts.Input, 2)
	wantEqual(t, "a second summary", js(run.summary()), js(summary))
	wantRefusal(t, w.call("GET", "/api/runs/none/summary", nil), 404, "not_found")

	markdown := run.ok("GET", run.api("/report?format=md"), nil)
	wantText(t, markdown, "\n495\n```\n\n**Clipped here: lines 501 to 59507 of 60007 are left out.**", "```text\n59503\n")
	wantRefusal(t, w.call("GET", run.api("/report?format=pdf"), nil), 400, "bad_format")
}

func TestSummaryDialogLeadsToEvidenceAndExports(t *testing.T) {
	t.Parallel()
	w := servedWorld(t)
	run := w.scripted()
	run.turn("write src/cart.go package cart", `say '<viewport:milestone name="cart added"/>'`, "say src/cart.go:3: error: no price", "say "+hostileText)
	run.pin(object{"note": hostileText})
	b := run.browse()
	tour := func(look string) {
		b.click("#summary")
		b.awaitText("#digest", "cart added")
		b.shoot("summary-" + look)
		b.click("#tab-report")
		b.awaitText(".summary .manual", "<script>")
		wantEqual(t, "live elements", len(b.texts(".summary .manual :is(script, img, svg, a)")), 0)
		b.shoot("report-" + look)
		b.click("#tab-export")
		b.awaitText(".exports", "Evidence bundle")
		b.shoot("export-" + look)
		for _, link := range eval[[]string](b, `[...document.querySelectorAll(".exports a")].map(a => a.getAttribute("href"))`) {
			w.ok("GET", link, nil)
		}
		b.click("#tab-signals")
		b.awaitText(".signals", "no price")
		b.shoot("signals-" + look)
		b.click(".signals a")
		b.awaitText("#lines .hit", "cart added")
		b.click("#dialog > form button")
		b.shoot("head-" + look)
	}
	tour("desk")
	b.asPhone()
	b.setScheme("dark")
	tour("phone")
	b.visit(w.server().URL() + run.api("/report"))
	b.awaitText("pre", "<script>")
	wantEqual(t, "live elements", eval[int](b, `document.querySelectorAll("script, img, svg, a").length`), 0)
	b.shoot("report-page")
}
