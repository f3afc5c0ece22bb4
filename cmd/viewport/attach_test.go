package main

import (
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"viewport/models"
	"viewport/runner/proc"
)

func TestTerminalTakesKeysFromEitherSideThroughARestart(t *testing.T) {
	w := newWorld(t)
	term := w.terminal(binary, "run", "--", "sh", "-c", `stty size; while read line; do echo "got $line"; done; exit 5`)
	term.await("30 100")
	run := w.newest()
	term.await("/runs/" + run.id)
	term.send("one\r")
	term.await("got one")
	run.post("/input", object{"data": "two\r"})
	term.await("got two")

	w.crash()
	term.send("three\r")
	term.await("got three") // it has started a server again by itself
	term.send("\x04")
	wantEqual(t, "the exit code", term.wait(), 5)
	wantText(t, term.text(), "exited 5: "+w.server().URL()+"/runs/"+run.id)
	wantEqual(t, "how often the first answer shows", strings.Count(term.text(), "got one"), 1)
}

func TestTerminalIsRestoredOnEveryWayOut(t *testing.T) {
	for name, leave := range map[string]func(*terminal, testRun){
		"exit":         func(term *terminal, _ testRun) { term.send("\r") },
		"kill":         func(_ *terminal, run testRun) { run.post("/signal", object{"signal": "SIGKILL"}) },
		"stop":         func(_ *terminal, run testRun) { run.viewport("stop") },
		"detach":       func(term *terminal, _ testRun) { term.send("\x1c") },
		"kitty detach": func(term *terminal, _ testRun) { term.send("\x1b[92;5u") },
		"SIGTERM": func(term *terminal, _ testRun) {
			children, err := proc.Tree(term.cmd.Process.Pid, func(proc.Process) bool { return false })
			must(t, err)
			must(t, syscall.Kill(children[0].PID, syscall.SIGTERM))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := servedWorld(t)
			term := w.terminal("/bin/sh", "-c", `before=$(stty -g)
				viewport run -- sh -c "printf '\033[?1049h\033[?2004h\033[?1h full screen'; read line"
				[ "$before" = "$(stty -g)" ]`)
			term.await("full screen")
			leave(term, w.newest())
			wantEqual(t, "whether the terminal's settings differ", term.wait(), 0)
			if view := term.view(); view.Alt || view.BracketedPaste || view.AppCursor {
				t.Errorf("modes were left on: %+v", view)
			}
		})
	}
}

func TestRunOutlivesItsTerminalAndIsJoinedAgain(t *testing.T) {
	w := newWorld(t)
	first := w.terminal(binary, "run", "--", "sh", "-c", "echo earlier; cat")
	first.await("earlier\n")
	run := w.newest()
	must(t, first.pty.Close())
	first.wait()
	wantEqual(t, "the status", run.get().Status, models.Running)

	second := w.terminal(binary, "attach", run.id)
	second.await("earlier")
	second.send("\x1b[200~a\x1cb\x1b[201~") // the detach key is only text in a paste; cat's terminal takes it as Quit
	wantEqual(t, "the exit code", second.wait(), 128+int(syscall.SIGQUIT))

	late := w.terminal(binary, "attach", run.id)
	wantEqual(t, "the exit code of a run that has ended", late.wait(), 128+int(syscall.SIGQUIT))
}

func TestPipedStdinReachesACommandOnATerminal(t *testing.T) {
	w := newWorld(t)
	term := w.terminal("/bin/sh", "-c", `printf 'a\nb\n' | viewport run -- sh -c 'test -t 1 && wc -l'`)
	wantEqual(t, "the exit code", term.wait(), 0)
	wantEqual(t, "the output", strings.TrimSpace(w.newest().recording()), "2")
}

func TestQueriesAreAnsweredOnce(t *testing.T) {
	// Each round asks where the cursor is, waits for an answer, and then keeps all that comes up to a full stop.
	const script = `stty raw -echo; for round in 1 2; do printf '\033[6n'; dd bs=1 count=1 >/dev/null 2>&1; echo asked $round; c=
		while [ "$c" != . ]; do c=$(dd bs=1 count=1 2>/dev/null); printf %s "$c" >>../got; done; done`
	for _, attached := range []bool{false, true} {
		w := servedWorld(t)
		if attached {
			w.terminal(binary, "run", "--", "sh", "-c", script).await("asked 1")
		} else {
			w.start(script)
		}
		run := w.newest()
		run.awaitOutput("asked 1")
		w.terminal(binary, "attach", run.id).await("asked 1")
		run.post("/input", object{"data": "."})
		run.awaitOutput("asked 2")
		run.post("/input", object{"data": "."})
		run.awaitEnd()
		wantEqual(t, "answers in "+w.read("../got"), strings.Count(w.read("../got"), "R"), 2)
	}
}

func TestWhoeverTypedLastOwnsTheSize(t *testing.T) {
	w := newWorld(t)
	term := w.terminal(binary, "run", "--", "sh", "-c", `echo ready; while :; do read line && echo "$line: $(stty size)"; done`)
	term.await("ready\n")
	run := w.newest()
	run.post("/resize", object{"cols": 50, "rows": 10, "viewer": "watcher"})
	run.post("/input", object{"data": "watched\r"})
	term.await("watched: 30 100")
	run.post("/input", object{"data": "page\r", "viewer": "page", "cols": 70, "rows": 1})
	term.await("page: 5 70")
	must(t, pty.Setsize(term.pty, &pty.Winsize{Cols: 90, Rows: 25}))
	term.send("local\r")
	term.await("local: 25 90")
}

func TestRunUnderNohupOutlastsAHangUp(t *testing.T) {
	w := servedWorld(t)
	w.sh(`trap '' HUP
		viewport run -- sh -c 'echo one; until [ -e ../go ]; do sleep 0.05; done; echo two' >../out &
		until [ -s ../out ]; do sleep 0.05; done
		kill -HUP $!; : >../go; wait $!`)
	wantEqual(t, "the output", w.read("../out"), "one\ntwo\n")
}
