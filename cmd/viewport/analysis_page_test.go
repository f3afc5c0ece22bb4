package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnalysisPage(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	run.turn("write cart.go 'package cart'", "shell echo '<img src=x> error: no total'; exit 1", "say The total is wrong.")
	b := w.browse("/runs/" + run.id + "/calls")
	b.shoot("analysis-link")
	b.click("#calls-analysis a")
	b.awaitText("#analysis-copy", "The first query freezes")
	b.click("#analysis-run")
	b.awaitText("#analysis-result", "The total is wrong.")
	b.awaitText("#analysis-copy", "while the run was going")
	wantEqual(t, "images in the result", eval[int](b, `document.querySelectorAll("#analysis-result img").length`), 0)

	values := `SELECT '<b>x</b>' || char(27) AS "<i>", NULL, x'00ff', 9007199254740993`
	b.fill("#analysis-query", values)
	b.click("#analysis-run")
	b.awaitText("#analysis-result th", "<i>")
	wantEqual(t, "the cells", strings.Join(b.texts("#analysis-result td"), "|"), "<b>x</b>␛|NULL|x'00ff' (2 bytes)|9007199254740993")

	b.fill("#analysis-query", "DELETE FROM lines")
	b.click("#analysis-run")
	b.awaitText("#analysis-result", "read-only")
	b.awaitText("#analysis-history", "DELETE FROM lines")
	b.shoot("analysis-refused")
	b.click("#analysis-freeze")
	b.awaitText("#analysis-result", "The copy is new")
	editor := `document.querySelector("#analysis-query").value`
	wantEqual(t, "the draft", eval[string](b, editor), "DELETE FROM lines")

	b.click("#analysis-history form:nth-child(2) button")
	b.await(editor + " == " + js(values))
	b.click("#analysis-examples form:nth-child(4) button")
	b.awaitText("#analysis-result th", "duration_ms")
	b.await(editor + `.includes("\nFROM tool_calls")`)
	b.click("#analysis summary")
	b.awaitText("#analysis dl", "stream")
	b.shoot("analysis")
	b.setScheme("dark")
	b.asPhone()
	wantEqual(t, "the page fits", eval[bool](b, `(e => e.scrollWidth <= e.clientWidth)(document.querySelector("#analysis"))`), true)
	b.shoot("analysis-narrow")
}

func TestAnalysisIsClosedToPhonesAndRuns(t *testing.T) {
	w := servedWorld(t)
	run := w.start("echo token=$VIEWPORT_RUN_TOKEN.; cat")
	run.awaitOutput(".")
	token := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(run.recording()), "token="), ".")
	phones := w.tailnet()
	paired := phones.pair("Phone")
	for _, route := range [][2]string{
		{"GET", "/runs/" + run.id + "/analysis"}, {"GET", run.api("/analysis")}, {"POST", run.api("/analysis")}, {"POST", run.api("/analysis/freeze")},
	} {
		wantRefusal(t, w.call(route[0], route[1], nil, "X-Viewport-Token", token), 403, "run_rights")
		wantRefusal(t, phones.ask(route[0], route[1], nil, paired...), 403, "desktop_only")
	}
}

func TestAnalysisOfATraceNeedsViewerRepl(t *testing.T) {
	w := servedWorld(t)
	allow := func(repl bool) {
		w.write("project.json", fmt.Sprintf(`{"kind":"ptc-project","version":1,"application":{"path":"ptc.json"},
			"artifacts":{"root":"out","trace":true},"viewer":{"repl":%t}}`, repl))
	}
	allow(true)
	w.write("ptc.json", "{}")
	w.write("out/traces/ok.jsonl", readFile(t, "../../runner/ptc/testdata/ok.trace.jsonl"))
	w.ok("POST", "/api/ptc/projects", map[string]string{"path": w.path("project.json")})
	eventually(t, "the trace", func() bool { return strings.Contains(w.ok("GET", "/api/runs", nil), `"runner":"ptc"`) })
	run := w.newest()
	usage := decode[struct{ Models []struct{ Calls, Output int } }](t, w.ok("GET", run.api("/usage"), nil)).Models[0]
	run.wantRows("SELECT count(*), sum(output) FROM model_calls", fmt.Sprintf("[[%d,%d]]", usage.Calls, usage.Output))
	page := "/runs/" + run.id + "/analysis"
	b := w.browse(page)
	b.click("#analysis-examples button")
	b.awaitText("#analysis-result", "run-started")
	b.click("#repl button")
	b.awaitText("#repl-results", "PATH")
	b.shoot("analysis-trace")

	allow(false)
	wantRefusal(t, run.tryAnalysis("SELECT 1"), 403, "repl_off", "viewer.repl")
	wantRefusal(t, w.call("POST", run.api("/analysis/freeze"), nil), 403, "repl_off")
	wantRefusal(t, w.call("GET", page, nil), 403, "repl_off")
}
