package main

import (
	"bufio"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"viewport/models"
)

const reportToken = "0123456789abcdef0123456789abcdef"

func liveFrames(t *testing.T) []string {
	return strings.Split(strings.TrimSpace(ptcSample(t, "ok.live-frames.jsonl")), "\n")
}

func TestReportTokenOnlyReports(t *testing.T) {
	_, stderr, _ := newWorld(t, "PTC_VIEWER_TOKEN=short").try("")
	wantText(t, stderr, "PTC_VIEWER_TOKEN", "32 bytes")

	w := servedWorld(t, "PTC_VIEWER_TOKEN="+reportToken)
	frames, path := liveFrames(t), "/api/live/runs/"+okTrace
	// The proxy header makes this a stranger but for its token.
	reporter := []string{"Authorization", "Bearer " + reportToken, "Via", "proxy"}
	wantRefusal(t, w.call("POST", path, frames[0], "Via", "proxy"), 401, "token_required")
	wantEqual(t, "the answer", w.call("POST", path, frames[0], reporter...).body, `{"status":"ok"}`)
	stream := open(t, "GET", w.server().URL()+"/api/live/stream", nil)
	defer stream.Body.Close()
	w.ok("POST", path, frames[3])
	lines := bufio.NewScanner(stream.Body)
	for lines.Scan() && !strings.Contains(lines.Text(), `"phase":"ok"`) {
	}
	wantText(t, lines.Text(), "data: {", "first_seen_at", `"run_duration_ms":30000`)
	wantText(t, w.ok("GET", "/api/live/runs", nil), `{"runs":[{`, `"seq":3`)
	wantRefusal(t, w.call("POST", path, "[]"), 400, "bad_frame")
	wantRefusal(t, w.call("POST", path+"x", frames[0]), 400, "bad_frame", "run_id")
	wantRefusal(t, w.call("POST", path, strings.Repeat(" ", 70_000)+frames[0]), 413, "too_large")

	w.write("../.profile", "export PTC_VIEWER_TOKEN="+reportToken)
	for _, run := range []testRun{w.start("env"), w.detach("--", "env")} {
		run.awaitEnd()
		wantEqual(t, "a run having the token", strings.Contains(run.recording(), reportToken), false)
	}
	for _, route := range everyRoute(w.newest()) {
		if method, path, _ := strings.Cut(route, " "); route != "POST /api/live/runs/1" {
			wantRefusal(t, w.call(method, path, temptingBody, reporter...), 401, "bad_token")
		}
	}
}

func TestLaunchingThroughPtc(t *testing.T) {
	needCurl(t)
	w := newWorld(t, "PTC_VIEWER_TOKEN="+reportToken)
	w.write("other.env", "A=1\n")
	w.viewport()
	launch := func(body string) testRun {
		run := testRun{w, decode[models.Run](t, w.ok("POST", "/api/live/launch", body)).ID}
		wantEqual(t, "the outcome", new(run.awaitEnd()).Outcome(), "exited 0")
		return run
	}
	project := w.writeProject(true, "")
	w.viewport("serve", "shop.ptc-project.json")
	wantRefusal(t, w.call("POST", "/api/live/launch", "{}"), 409, "ptc_not_found", "PATH")
	wantText(t, w.page("/ptc").Text(), "ptc command is not on")
	w.installPtc()
	wantRefusal(t, w.call("POST", "/api/live/launch", `{"mission":"other","expression":"1"}`), 400, "bad_mission", "review")
	wantRefusal(t, w.call("POST", "/api/live/launch", `{"mission":"review"}`), 400, "bad_expression")
	wantRefusal(t, w.call("POST", "/api/live/launch", `{"input":[1]}`), 400, "bad_input")
	wantRefusal(t, w.call("POST", "/api/live/launch", `{"project":"/other.json"}`), 404, "no_project")

	workflow := launch(`{"input":{"task":"count"}}`)
	wantText(t, workflow.recording(), `{"task":"count"}`, `{"status":"ok"}`)
	wantEqual(t, "having the user's token", strings.Contains(workflow.recording(), reportToken), false)
	wantEqual(t, "overriding host.env_file", strings.Contains(w.read("../ptc-calls"), "--env-file"), false)
	w.awaitRun(okTrace)
	wantEqual(t, "the way to the trace", w.page("/ptc").Find("#ptc-live a").AttrOr("href", ""), "/runs/"+okTrace)
	wantNoPrivateData(t, workflow)
	if files := filesOf(workflow.awaitTurn(1)); strings.Contains(files, "inspection") || !strings.Contains(files, okTrace) {
		t.Errorf("its card has %s", files)
	}
	eventually(t, "the input file to go", func() bool {
		left, _ := filepath.Glob(w.path("app/viewport-input-*"))
		return len(left) == 0
	})

	w.viewport("serve", "shop.ptc-project.json", "--env-file", "other.env")
	wantText(t, launch(`{"mission":"review","expression":"(dir \"$HOME\")"}`).recording(), `mission review evaluates (dir "$HOME")`)
	wantText(t, w.read("../ptc-calls"), "repl --project "+project+` --mission review -e (dir "$HOME") --env-file `+w.path("other.env"))
}

func TestReplNeedsItsSwitchAndSeesOneTrace(t *testing.T) {
	w := servedWorld(t, "PTC_VIEWER_TOKEN="+reportToken)
	w.installPtc()
	w.addProject(false, "")
	run, body := w.trace(okTrace, ptcSample(t, "ok.trace.jsonl")), `{"expression":"(analysis/runs {})"}`
	w.trace("neighbour", ptcSample(t, "ok.trace.jsonl"))
	wantRefusal(t, w.call("POST", run.api("/repl"), body), 403, "repl_off", "viewer.repl")
	w.writeProject(false, `"repl":true`)
	wantText(t, run.post("/repl", body), `"status":"ok"`, `"llm_calls":2`)
	given := w.read("../ptc-calls")
	wantText(t, given, "--format jsonl -e (analysis/runs {})\n"+okTrace+".jsonl\n")
	wantEqual(t, "seeing more", strings.Contains(given, "neighbour") || strings.Contains(given, reportToken), false)
	w.program("../bin/ptc", "exec yes\n")
	wantRefusal(t, w.call("POST", run.api("/repl"), body), 503, "ptc_stopped")
}

func TestServeHonoursTheViewerBlock(t *testing.T) {
	w := newWorld(t, "BROWSER=opener")
	w.program("../bin/opener", "echo \"$1\" > \"$HOME/opening\"; mv \"$HOME/opening\" \"$HOME/opened\"\n")
	_, stderr, _ := w.try("", "serve", "README.md")
	wantText(t, stderr, "cannot be used as a PtcRunner project")

	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	port := free.Addr().(*net.TCPAddr).Port
	free.Close()
	w.write(".ptc/traces/"+okTrace+".jsonl", ptcSample(t, "ok.trace.jsonl"))
	term := w.terminal(binary, "serve", w.writeProject(false, fmt.Sprintf(`"port":%d,"open":true`, port)))
	eventually(t, "the browser", func() bool { return w.exists("../opened") })
	wantText(t, w.read("../opened"), fmt.Sprintf("http://127.0.0.1:%d/ptc?token=", port))
	w.awaitRun(okTrace)
	term.send("\x03")
	wantEqual(t, "the exit code", term.wait(), 0)
}

func TestPtcInTheBrowser(t *testing.T) {
	w := servedWorld(t)
	w.installPtc()
	b := w.browse("/settings")
	b.fill("#add-project input", "nothing.json")
	b.click("#add-project button")
	b.awaitText("#project-outcome", "cannot be used")
	b.fill("#add-project input", w.writeProject(true, `"repl":true,"private":true`))
	b.click("#add-project button")
	b.awaitText("#ptc-live", "No run has reported")
	b.fill("[name=typed]", `{"task":"draft"}`)
	w.ok("POST", "/api/live/runs/other", strings.ReplaceAll(liveFrames(t)[2], okTrace, "other"))
	b.awaitText("#live-other", "llm-request")
	w.trace("cut", ptcSample(t, "ok.trace.jsonl")[:3000])
	b.awaitText(".traces", "breaks off")
	b.click("#ptc-projects .primary")
	b.awaitText("#ptc-live article:first-of-type", "Open trace")
	b.shoot("ptc-live")
	wantText(t, w.read("../ptc-calls"), "--input viewport-input-")

	b.click("#ptc-live a")
	b.awaitText("#calls", "mock:mock-1")
	b.awaitText("#model-label", "sha256:e0208")
	b.click("#generated_sources > summary")
	b.awaitText("#generated_sources", "(defn answer [] 42)")
	b.click("#model_exchanges > summary")
	b.awaitText("#model_exchanges", "alias main · configured model mock:mock-1")
	b.shoot("ptc-trace")
	b.click("#repl button")
	b.awaitText("#repl-results", `"llm_calls": 2`)
	b.setScheme("dark")
	b.shoot("ptc-repl")
	w.writeProject(true, "")
	b.awaitText("#trace-withheld", "viewer.private")
	b.awaitGone("#generated_sources, #repl")
	b.asPhone()
	b.shoot("ptc-trace-phone")
	b.visit(w.server().URL() + "/ptc")
	b.awaitText("#live-other", "Workflow calls")
	b.shoot("ptc-live-phone")
}
