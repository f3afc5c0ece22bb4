package hold

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"viewport/runner/proc"
)

// TestMain lets the test binary stand in for the holder, and for a hook.
func TestMain(m *testing.M) {
	var err error
	switch append(os.Args, "")[1] {
	case "hold":
		err = Main(os.Args[2])
	case "hold-small":
		err = runHolder(os.Args[2], limits{segment: 8 << 10, total: 1 << 20})
	case "report":
		_, err = Report(context.Background(), os.Args[2], []byte(os.Args[3]), NoWait)
	default:
		_ = flag.Set("rapid.seed", "1") // the command line overrides it
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	syscall.Exit(0) // os.Exit sleeps for a second under the race detector
}

type run struct {
	*Conn
	Started
	t      testing.TB
	dir    string
	output []byte
	frames []Frame
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func self(t testing.TB) string {
	exe, err := os.Executable()
	must(t, err)
	return exe
}

func shell(t testing.TB, script string) Spec {
	home := t.TempDir()
	return Spec{
		Path: "/bin/bash", Args: []string{"bash", "--norc", "-c", script}, Cwd: home, Cols: 80, Rows: 24, Umask: 0o022,
		Env: []string{"PATH=/usr/bin:/bin", "HOME=" + home, "TERM=dumb", "SELF=" + self(t)},
	}
}

func start(t testing.TB, script string) *run { return startSpec(t, "hold", shell(t, script)) }

// startSpec uses a directory that is too long for a socket's path.
func startSpec(t testing.TB, holder string, spec Spec) *run {
	t.Helper()
	r := &run{t: t, dir: filepath.Join(t.TempDir(), strings.Repeat("long", 40))}
	spec.Env = append(spec.Env, "RUN="+r.dir)
	var err error
	r.Started, err = Start([]string{self(t), holder}, r.dir, spec)
	must(t, err)
	t.Cleanup(func() {
		r.Close()
		if c, err := Open(r.dir, 0); err == nil {
			_ = c.Kill()
			c.Close()
		}
		r.awaitHolderExit()
	})
	r.reopen()
	return r
}

func (r *run) reopen() {
	r.t.Helper()
	if r.Conn != nil {
		r.Close()
	}
	conn, err := Open(r.dir, int64(len(r.frames)))
	must(r.t, err)
	r.Conn = conn
}

func (r *run) awaitHolderExit() {
	eventually(r.t, "the holder exits and is reaped", func() bool { return syscall.Kill(r.HolderPID, 0) != nil })
}

func (r *run) next() Frame {
	r.t.Helper()
	conn := r.Conn
	defer time.AfterFunc(30*time.Second, func() { conn.Close() }).Stop()
	f, err := r.Next()
	if err != nil {
		r.t.Fatalf("%v after the output %q", err, r.output[max(0, len(r.output)-500):])
	}
	if r.frames = append(r.frames, f); f.Seq != int64(len(r.frames)) {
		r.t.Fatalf("frame %d is numbered %d", len(r.frames), f.Seq)
	}
	if f.Kind == Output {
		r.output = append(r.output, f.Data...)
	}
	return f
}

func (r *run) until(kind Kind) Frame {
	r.t.Helper()
	for {
		if f := r.next(); f.Kind == kind {
			return f
		}
	}
}

func (r *run) expect(text string) {
	r.t.Helper()
	for !strings.Contains(string(r.output), text) {
		r.next()
	}
}

func (r *run) exit() Frame {
	r.t.Helper()
	f := r.until(Exit)
	_, err := r.Next()
	wantError(r.t, err, io.EOF)
	return f
}

func (r *run) wantOutput(want string) {
	r.t.Helper()
	if string(r.output) != want {
		r.t.Fatalf("got %d bytes %.200q, want %d bytes %.200q", len(r.output), r.output, len(want), want)
	}
}

func (r *run) write(keys string) {
	r.t.Helper()
	must(r.t, r.Write(r.t.Context(), []byte(keys)))
}

// pids gives the numbers that were printed as <123>.
func (r *run) pids() (pids []int) {
	for part := range strings.SplitSeq(string(r.output), "<") {
		number, _, _ := strings.Cut(part, ">")
		if pid, err := strconv.Atoi(number); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func lookUp(t testing.TB, pid int) (p proc.Process, alive bool) {
	found, err := proc.Tree(-1, func(p proc.Process) bool { return p.PID == pid })
	must(t, err)
	if len(found) == 0 {
		return p, false
	}
	return found[0], true
}

func counted(n int, lineEnd string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		text.WriteString(strconv.Itoa(i) + lineEnd)
	}
	return text.String()
}
