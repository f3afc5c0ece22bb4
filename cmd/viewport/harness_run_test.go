package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"viewport/models"
	"viewport/runner/screen"
)

// testRun is a run in a world.
type testRun struct {
	*world
	id string
}

// start runs a shell command in the project through the API.
func (w *world) start(command string) testRun {
	w.t.Helper()
	return testRun{w, decode[models.Run](w.t, w.ok("POST", "/api/runs", object{"command": command, "cwd": w.project})).ID}
}

// detach runs `viewport run --detach` with these arguments.
func (w *world) detach(args ...string) testRun {
	w.t.Helper()
	return testRun{w, path.Base(w.viewport(append([]string{"run", "--detach"}, args...)...))}
}

// scripted starts the scripted agent, with flags for `viewport run`, and waits for its prompt.
func (w *world) scripted(flags ...string) testRun {
	w.t.Helper()
	run := w.detach(append(flags, "--", binary, "scripted-agent")...)
	run.awaitActivity(models.Idle)
	return run
}

// newest is the run that was started last.
func (w *world) newest() testRun {
	w.t.Helper()
	return testRun{w, decode[struct{ Runs []models.Run }](w.t, w.ok("GET", "/api/runs?limit=1", nil)).Runs[0].ID}
}

func (r testRun) api(rest string) string { return "/api/runs/" + r.id + rest }

func (r testRun) get() models.Run {
	r.t.Helper()
	return decode[models.Run](r.t, r.ok("GET", r.api(""), nil))
}

func (r testRun) post(action string, body any) string {
	r.t.Helper()
	return r.ok("POST", r.api(action), body)
}

func (r testRun) recording() string  { return r.ok("GET", r.api("/recording?format=raw"), nil) }
func (r testRun) transcript() string { return r.ok("GET", r.api("/transcript"), nil) }

func (r testRun) awaitEnd() (run models.Run) {
	r.t.Helper()
	eventually(r.t, "the run to end", func() bool {
		run = r.get()
		return !run.Active()
	})
	return run
}

func (r testRun) awaitActivity(activity models.Activity) {
	r.t.Helper()
	eventually(r.t, "the run to be "+string(activity), func() bool { return r.get().Activity == activity })
}

func (r testRun) awaitOutput(text string) {
	r.t.Helper()
	eventually(r.t, fmt.Sprintf("the output %q", text), func() bool { return strings.Contains(r.recording(), text) })
}

// turnList is the answer of GET /api/runs/:id/turns.
type turnList struct{ Turns, Between []models.Turn }

func (r testRun) turns() turnList {
	r.t.Helper()
	return decode[turnList](r.t, r.ok("GET", r.api("/turns"), nil))
}

// awaitTurn waits for the turn with this number to be over.
func (r testRun) awaitTurn(number int) models.Turn {
	r.t.Helper()
	var turns []models.Turn
	eventually(r.t, fmt.Sprint("the end of turn ", number), func() bool {
		turns = r.turns().Turns
		return len(turns) >= number && turns[number-1].State != models.TurnOpen
	})
	return turns[number-1]
}

// prompt types a script, a step to a line, into the scripted agent.
func (r testRun) prompt(steps ...string) {
	r.t.Helper()
	r.post("/input", object{"data": "\x1b[200~" + strings.Join(steps, "\n") + "\x1b[201~\r"})
}

// turn has the scripted agent work through one turn, and gives that turn.
func (r testRun) turn(steps ...string) models.Turn {
	r.t.Helper()
	number := len(r.turns().Turns) + 1
	r.prompt(steps...)
	return r.awaitTurn(number)
}

// filesOf lists a turn's files as "change source path", with commas between.
func filesOf(turn models.Turn) string {
	var files []string
	for _, file := range turn.Files {
		files = append(files, fmt.Sprint(file.Change, " ", file.Source, " ", file.Path))
	}
	return strings.Join(files, ", ")
}

// terminal is a local terminal, with a program in it. It answers queries as a real one does.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	pty    *os.File
	exited chan struct{}

	mu     sync.Mutex
	screen *screen.Screen
	raw    []byte
}

// terminal runs a program in the project on a 100x30 terminal.
func (w *world) terminal(program string, args ...string) *terminal {
	w.t.Helper()
	term := &terminal{t: w.t, cmd: w.command(program, args...), exited: make(chan struct{}), screen: screen.New(screen.Options{Cols: 100, Rows: 30})}
	master, err := pty.StartWithSize(term.cmd, &pty.Winsize{Cols: 100, Rows: 30})
	must(w.t, err)
	// Only a descriptor that does not block can be closed under a waiting read, which hangs the terminal up.
	fd, err := syscall.Dup(int(master.Fd()))
	must(w.t, errors.Join(err, master.Close(), syscall.SetNonblock(fd, true)))
	syscall.CloseOnExec(fd)
	term.pty = os.NewFile(uintptr(fd), "terminal")
	go func() {
		defer close(term.exited)
		buffer := make([]byte, 64<<10)
		for {
			n, err := term.pty.Read(buffer)
			if err != nil {
				_ = term.cmd.Wait() // the exit code is read from its state
				return
			}
			term.mu.Lock()
			term.raw = append(term.raw, buffer[:n]...)
			replies := term.screen.Write(0, time.Now(), buffer[:n])
			term.mu.Unlock()
			_, _ = term.pty.Write(replies)
		}
	}()
	w.t.Cleanup(func() {
		_ = term.cmd.Process.Kill()
		term.pty.Close()
		<-term.exited
		if w.t.Failed() {
			w.t.Logf("the local terminal showed:\n%s", term.text())
		}
	})
	return term
}

func (term *terminal) view() screen.View {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.View()
}

func (term *terminal) text() string { return strings.Join(term.view().Rows, "\n") }

func (term *terminal) await(text string) {
	term.t.Helper()
	eventually(term.t, fmt.Sprintf("%q in the terminal", text), func() bool { return strings.Contains(term.text(), text) })
}

func (term *terminal) send(keys string) {
	term.t.Helper()
	_, err := term.pty.WriteString(keys)
	must(term.t, err)
}

// wait gives the program's exit code.
func (term *terminal) wait() int {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(patience):
		term.t.Fatal("the program in the terminal has not exited")
	}
	return term.cmd.ProcessState.ExitCode()
}
