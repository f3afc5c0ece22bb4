package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"viewport/models"
	"viewport/runner/proc"
)

// apiEvent is an event as the API gives it.
type apiEvent struct {
	ID         int64
	TS         time.Time
	Type       string
	Data       json.RawMessage
	DataBase64 []byte
}

func (e apiEvent) output(t *testing.T) string {
	if e.Type != "output" {
		return ""
	}
	if e.DataBase64 != nil {
		return string(e.DataBase64)
	}
	return decode[string](t, string(e.Data))
}

// events reads the run's event stream to its end.
func (r testRun) events(headers ...string) (events []apiEvent) {
	r.t.Helper()
	for line := range strings.Lines(r.call("GET", r.api("/events"), nil, headers...).body) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			events = append(events, decode[apiEvent](r.t, data))
		}
	}
	return events
}

func countTo(n int, newline string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		text.WriteString(strconv.Itoa(i) + newline)
	}
	return text.String()
}

func TestQuickCommandsKeepTheirOutput(t *testing.T) {
	w := servedWorld(t)
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for i := range 125 {
				word := fmt.Sprint("quick-", worker, "-", i)
				run := w.start("printf " + word)
				run.events()
				wantEqual(t, "the recording", run.recording(), word)
			}
		})
	}
	workers.Wait()
	wantText(t, w.viewport("status"), "0 active, 500 in all")
}

func TestSplitCharactersAndRawBytesSurvive(t *testing.T) {
	w := servedWorld(t)
	run := w.start(`stty -echo; printf 'ready \342\234'; read go; printf '\263 \377\376 end'`)
	run.awaitOutput("ready ")
	run.post("/input", object{"data": "\n"})
	var joined string
	for _, e := range run.events() {
		if joined += e.output(t); strings.Contains(e.output(t), "✳") {
			wantText(t, decode[string](t, string(e.Data)), "✳")
		}
	}
	wantEqual(t, "the events", joined, "ready ✳ \xff\xfe end")
	wantEqual(t, "the recording", run.recording(), joined)
	wantText(t, run.transcript(), "ready ✳ ", " end\n", "[exited 0]")
	wantText(t, run.ok("GET", run.api("/recording?format=cast"), nil), `"version":2,"width":80`, "✳")
}

func TestEventsAreGaplessAndResume(t *testing.T) {
	w := servedWorld(t)
	run := w.start("read secret; seq 200000; exit 4")
	run.post("/resize", object{"cols": 90, "rows": 20})
	run.post("/input", object{"data": "hunter2\n"})
	events := run.events()
	var output string
	kinds := map[string]string{}
	for i, e := range events {
		wantEqual(t, "the id", e.ID, int64(i+1))
		output += e.output(t)
		kinds[e.Type] = string(e.Data)
	}
	wantEqual(t, "the output", output, "hunter2\r\n"+countTo(200000, "\r\n"))
	wantEqual(t, "the input", kinds["input"], `{"bytes":8}`)
	wantEqual(t, "the size", kinds["resize"], `{"cols":90,"rows":20}`)
	wantEqual(t, "the status", kinds["status"], `{"status":"exited","exitCode":4,"signal":null}`)
	rest := run.events("Last-Event-ID", "3")
	wantEqual(t, "the first event after 3", rest[0].ID, 4)
	wantEqual(t, "the events after 3", len(rest), len(events)-3)
	wantText(t, run.transcript(), "\nhunter2\n"+countTo(200000, "\n")+"\n[exited 4]")
}

func TestServerKilledDuringOutputLosesNothing(t *testing.T) {
	w := servedWorld(t)
	run := w.start(`i=0; while [ ! -e ../stop ]; do seq $((i+1)) $((i+500)); i=$((i+500)); echo $i >../next; mv ../next ../progress; done`)
	progress := func() int {
		data, _ := os.ReadFile(w.path("../progress"))
		n, _ := strconv.Atoi(strings.TrimSpace(string(data)))
		return n
	}
	random := rand.New(rand.NewPCG(1, 2))
	advance := func() {
		goal := progress() + 1000 + random.IntN(60_000)
		eventually(t, "the command to go on", func() bool { return progress() >= goal })
	}
	for range 6 {
		advance()
		w.crash()
		advance()
		w.viewport()
	}
	w.write("../stop", "")
	wantEqual(t, "the outcome", new(run.awaitEnd()).Outcome(), "exited 0")
	wantEqual(t, "the recording", run.recording(), countTo(progress(), "\r\n"))
	wantText(t, run.transcript(), "\n\n"+countTo(progress(), "\n")+"\n[exited 0]")
}

func alive(pid int) bool {
	return syscall.Kill(pid, 0) == nil && len(proc.Ancestors(pid)) > 0
}

func TestCommandThatEndsWithNoServerKeepsItsExitCode(t *testing.T) {
	w := servedWorld(t)
	run := w.start("while [ ! -e ../go ]; do sleep 0.01; done; echo bye; exit 7")
	pid := run.get().PID
	w.crash()
	w.write("../go", "")
	eventually(t, "the command to end", func() bool { return !alive(pid) })
	w.viewport()
	wantEqual(t, "the outcome", new(run.awaitEnd()).Outcome(), "exited 7")
	wantEqual(t, "the recording", run.recording(), "bye\r\n")
	eventually(t, "the run's folder to go", func() bool { return !w.data.HasRuns() })
}

func TestRunsAreLostAfterAReboot(t *testing.T) {
	w := servedWorld(t)
	run := w.start("echo history; exec sleep 600")
	run.awaitOutput("history")
	pid := run.get().PID
	holder := proc.Ancestors(pid)[0]
	w.crash()
	must(t, syscall.Kill(holder, syscall.SIGKILL))
	_ = syscall.Kill(pid, syscall.SIGKILL) // the hang-up may have ended it
	w.viewport()
	lost := run.awaitEnd()
	if lost.Status != models.Lost || lost.ExitCode != nil {
		t.Errorf("got %s with exit code %v, want lost with none", lost.Status, lost.ExitCode)
	}
	wantText(t, run.transcript(), "history\n", "[lost]")
	wantText(t, w.page("/runs/"+run.id).Find("#head").Text(), "Lost", "reboot")
}

func TestRestartKeepsRunsAndStopEndsThem(t *testing.T) {
	w := servedWorld(t)
	run, before := w.start("cat"), w.server()
	wantEqual(t, "the address", w.viewport("restart"), before.URL())
	if w.server().PID == before.PID {
		t.Error("the server is still the old one")
	}
	run.post("/input", object{"data": "still here\n"})
	run.awaitOutput("still here\r\nstill here")
	pid := run.get().PID
	w.crash()
	w.viewport("stop")
	if _, _, code := w.try("", "status"); code != 1 || alive(pid) {
		t.Errorf("after stop, status exits %d and the command is alive: %t", code, alive(pid))
	}
	w.viewport()
	wantEqual(t, "the status", run.get().Status, models.Killed)
}

func TestPauseAndKillReachTheJobsOfAShell(t *testing.T) {
	w := servedWorld(t)
	run := w.detach("--", "bash", "--norc", "-i")
	run.post("/input", object{"data": "(trap '' TERM HUP; exec sleep 600) &\nsleep 601\n"})
	shell := run.get().PID
	var jobs []proc.Process
	states := func(stopped bool) func() bool {
		return func() bool {
			jobs, _ = proc.Tree(shell, func(proc.Process) bool { return false })
			return len(jobs) == 2 && jobs[0].Stopped == stopped && jobs[1].Stopped == stopped
		}
	}
	eventually(t, "two jobs", states(false))
	run.post("/pause", nil)
	wantEqual(t, "the status", run.get().Status, models.Paused)
	eventually(t, "both jobs to stop", states(true))
	run.post("/resume", nil)
	wantEqual(t, "the status", run.get().Status, models.Running)
	eventually(t, "both jobs to go on", states(false))
	run.post("/kill", nil)
	wantEqual(t, "the status", run.awaitEnd().Status, models.Killed)
	for _, job := range jobs {
		eventually(t, "the job to die", func() bool { return !alive(job.PID) })
	}
}

func TestSignalReachesTheCommand(t *testing.T) {
	w := servedWorld(t)
	run := w.start("trap 'exit 9' USR1; echo ready; while :; do sleep 0.01; done")
	run.awaitOutput("ready")
	run.post("/signal", object{"signal": "SIGUSR1"})
	wantEqual(t, "the outcome", new(run.awaitEnd()).Outcome(), "exited 9")
}

func TestRunOnPipesIsExact(t *testing.T) {
	w := newWorld(t, "MINE=from the caller", "VIEWPORT_TOKEN=the-token-of-the-server")
	data := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	stdout, stderr, code := w.try(string(data), "run", "--", "sh", "-c", `cat; echo "$MINE in $PWD [$VIEWPORT_TOKEN]" >&2; exit 3`)
	if stdout != string(data) || code != 3 {
		t.Errorf("got %d bytes and exit code %d, want the %d that went in and 3", len(stdout), code, len(data))
	}
	run := w.newest()
	url := w.server().URL() + "/runs/" + run.id
	wantEqual(t, "stderr", stderr, "viewport: "+url+"\nfrom the caller in "+w.project+" []\nviewport: exited 3: "+url+"\n")
	wantEqual(t, "the runner", run.get().Runner, "pipe")
	w.viewport("stop")
	if bytes.Contains([]byte(readFile(t, w.data.Join("viewport.sqlite"))), []byte("the-token-of-the-server")) {
		t.Error("an environment value is in the database")
	}
}

func TestRunExitsAsAShellWould(t *testing.T) {
	w := newWorld(t)
	w.write("garbled", "\x00\x01")
	w.sh("chmod +x garbled")
	w.write("suicide", "#!/bin/sh\nkill $$\n")
	w.sh("chmod +x suicide")
	for program, want := range map[string]int{
		"no-such-program": 127, "./missing": 127, "./garbled": 126, "./README.md": 126, "./.git": 126, "./suicide": 128 + 15,
	} {
		_, stderr, code := w.try("", "run", "--", program)
		wantEqual(t, stderr, code, want)
	}
	_, stderr, _ := w.try("", "attach", "")
	wantText(t, stderr, "ID is empty")
}

func TestRunEndsWhenItsReaderDoes(t *testing.T) {
	w := newWorld(t)
	wantEqual(t, "the output", w.sh("viewport run -- yes 2>/dev/null | head -n 2"), "y\ny\n")
	wantEqual(t, "the status", w.newest().awaitEnd().Status, models.Killed)
}

func TestASlowReaderDoesNotHoldTheCommandUp(t *testing.T) {
	w := servedWorld(t)
	run := w.start("read go; seq 3000000")
	stream := open(t, "GET", w.server().URL()+run.api("/events"), nil)
	defer stream.Body.Close()
	run.post("/input", object{"data": "\n"})
	run.awaitEnd()
	size, lines := 0, bufio.NewScanner(stream.Body)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			size += len(decode[apiEvent](t, data).output(t))
		}
	}
	wantEqual(t, "the bytes that the reader got in the end", size, 2+len(countTo(3000000, "\r\n")))
}

func TestRunsArePagedAndDeleted(t *testing.T) {
	w := servedWorld(t)
	first, second, active := w.start("true"), w.start("true"), w.start("cat")
	type page struct {
		Runs       []models.Run
		NextCursor string
	}
	newer := decode[page](t, w.ok("GET", "/api/runs?limit=2", nil))
	older := decode[page](t, w.ok("GET", "/api/runs?limit=2&cursor="+newer.NextCursor, nil))
	wantEqual(t, "the order", newer.Runs[0].ID+newer.Runs[1].ID+older.Runs[0].ID+older.NextCursor, active.id+second.id+first.id)
	wantRefusal(t, w.call("DELETE", active.api(""), nil), 409, "active", "Kill it")
	first.awaitEnd()
	w.ok("DELETE", first.api(""), nil)
	wantRefusal(t, w.call("GET", first.api(""), nil), 404, "not_found", first.id)
	if list := w.viewport("list"); strings.Contains(list, first.id) || !strings.Contains(list, second.id) {
		t.Errorf("the list is\n%s", list)
	}
}

func TestBadRequestsChangeNothing(t *testing.T) {
	w := newWorld(t)
	w.write("../../data/config.json", `{"maxRuns": 1}`)
	w.viewport()
	ended := w.start("true")
	ended.awaitEnd()
	run := w.start("cat")
	for _, bad := range []struct {
		path   string
		body   any
		status int
		code   string
		cause  string
	}{
		{"/api/runs", object{"command": "true", "cwd": "/no/such/folder"}, 400, "bad_cwd", "/no/such/folder"},
		{"/api/runs", object{"command": "true", "cwd": w.path("README.md")}, 400, "bad_cwd", "not a directory"},
		{"/api/runs", object{"command": " "}, 400, "bad_command", "empty"},
		{"/api/runs", object{"command": "a\x00b"}, 400, "bad_command", "NUL"},
		{"/api/runs", object{"command": 7}, 400, "bad_body", `"command"`},
		{"/api/runs", object{"command": "true", "env": object{"A=B": "c"}}, 400, "bad_env", "A=B"},
		{"/api/runs", object{"command": "true", "cols": -1}, 400, "bad_size", "-1"},
		{"/api/runs", `{"command":`, 400, "bad_body", "not valid JSON"},
		{"/api/runs", `[]`, 400, "bad_body", "JSON object"},
		{"/api/runs", object{"command": "true"}, 429, "too_many_runs", "maxRuns"},
		{run.api("/signal"), object{"signal": "SIGSTOP"}, 400, "bad_signal", "SIGSTOP"},
		{run.api("/resize"), object{"cols": 80}, 400, "bad_size", "80 by 0"},
		{run.api("/resize"), object{"cols": 70000, "rows": 24}, 400, "bad_size", "70000"},
		{run.api("/resize"), object{"cols": 1.5, "rows": 24}, 400, "bad_body", "cols"},
		{run.api("/input"), object{}, 400, "bad_body", "data"},
		{run.api("/input"), object{"data": strings.Repeat("x", 5<<20)}, 413, "too_large", "4 MB"},
		{run.api("/input"), strings.Repeat("x", 20<<20), 413, "too_large", "8 MB"},
		{ended.api("/input"), object{"data": "x"}, 409, "not_active", ended.id},
		{ended.api("/kill"), nil, 409, "not_active", ended.id},
		{"/api/runs/nope/pause", nil, 404, "not_found", "nope"},
	} {
		wantRefusal(t, w.call("POST", bad.path, bad.body), bad.status, bad.code, bad.cause)
	}
	wantRefusal(t, w.call("GET", run.api("/recording?format=gif"), nil), 400, "bad_format", "gif")
	wantRefusal(t, w.call("GET", run.api("/events"), nil, "Last-Event-ID", "x"), 400, "bad_number", "Last-Event-ID")
	wantRefusal(t, w.call("GET", "/api/runs?limit=0", nil), 400, "bad_number", "limit")
	wantText(t, w.viewport("status"), "1 active, 2 in all")
	wantEqual(t, "the run's events", len(decode[struct{ Events []apiEvent }](t, w.ok("GET", run.api(""), nil)).Events), 1)
}

func TestARunCanBeUsedAsSoonAsItIsListed(t *testing.T) {
	w := servedWorld(t)
	for round := range 10 {
		var launch sync.WaitGroup
		launch.Go(func() { w.try("", "run", "--detach", "--", "cat") })
		for deadline := time.Now().Add(patience); len(w.allRuns()) <= round && time.Now().Before(deadline); {
			runtime.Gosched() // any pause would miss the moment
		}
		w.newest().post("/kill", nil)
		launch.Wait()
	}
}
