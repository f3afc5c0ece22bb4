package agent_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"viewport/runner/agent"
	"viewport/runner/demo"
	"viewport/runner/screen"
)

// TestMain lets the test binary stand in for the hook command and the scripted agent.
func TestMain(m *testing.M) {
	var err error
	switch {
	case len(os.Args) > 2 && os.Args[1] == "hook":
		err = relayHook(os.Args[2])
	case len(os.Args) > 1 && os.Args[1] == agent.ScriptedCommand:
		err = demo.Agent(os.Args[2:])
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func relayHook(url string) error {
	response, err := http.Post(url, "application/json", os.Stdin)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	_, err = io.Copy(os.Stdout, response.Body)
	return err
}

// session is an agent in a terminal, with its hooks answered by the test.
type session struct {
	t       *testing.T
	adapter agent.Adapter
	launch  agent.Launch
	tty     *os.File
	exited  chan struct{}
	// settle is how long observe wants a screen to hold.
	settle time.Duration

	mu       sync.Mutex
	screen   *screen.Screen
	events   []agent.Event
	payloads [][]byte
	// seen is how many events expect has passed.
	seen   int
	answer func(agent.Event) agent.Answer
}

// newSession adds hooks to launch, without starting it.
func newSession(t *testing.T, launch agent.Launch) *session {
	t.Helper()
	adapter, ok := agent.Detect(launch.Args)
	if !ok {
		t.Fatalf("no adapter for %q", launch.Args)
	}
	s := &session{t: t, adapter: adapter, exited: make(chan struct{})}
	hooks := httptest.NewServer(http.HandlerFunc(s.serveHook))
	t.Cleanup(hooks.Close)
	self, err := os.Executable()
	must(t, err)
	launch.Dir, launch.Hook = t.TempDir(), []string{self, "hook", hooks.URL, `it's "quoted" <&> é\`}
	s.launch, err = adapter.Launch(launch)
	must(t, err)
	return s
}

func (s *session) serveHook(w http.ResponseWriter, r *http.Request) {
	payload, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	ev, err := s.adapter.Parse(payload)
	if err != nil {
		s.t.Errorf("%v in %s", err, payload)
		return
	}
	s.mu.Lock()
	s.events, s.payloads = append(s.events, ev), append(s.payloads, bytes.TrimSpace(payload))
	decide := s.answer
	s.mu.Unlock()
	var answer agent.Answer
	if decide != nil {
		answer = decide(ev)
	}
	_, _ = w.Write(s.adapter.Answer(ev, answer))
}

// on answers the events of one kind from now on, and has no opinion on others.
func (s *session) on(kind agent.Kind, decide func(agent.Event) agent.Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = func(ev agent.Event) agent.Answer {
		if ev.Kind != kind {
			return agent.Answer{}
		}
		return decide(ev)
	}
}

func (s *session) command() *exec.Cmd {
	cmd := exec.Command(s.launch.Args[0], s.launch.Args[1:]...)
	cmd.Env, cmd.Dir = s.launch.Env, s.launch.Cwd
	return cmd
}

func (s *session) start(cols, rows int) *session {
	s.t.Helper()
	cmd := s.command()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
	must(s.t, err)
	s.tty, s.screen = tty, screen.New(screen.Options{Cols: cols, Rows: rows})
	go func() {
		_, _ = io.Copy(s, tty) // ends with an error when the agent does
		_ = cmd.Wait()
		close(s.exited)
	}()
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.dump("failure")
			s.mu.Lock()
			s.t.Logf("last hooks:\n%.3000s", bytes.Join(s.payloads[max(0, len(s.payloads)-3):], []byte("\n")))
			s.mu.Unlock()
		}
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = tty.Close()
	})
	return s
}

func (s *session) Write(output []byte) (int, error) {
	s.mu.Lock()
	replies := s.screen.Write(0, time.Now(), output)
	s.mu.Unlock()
	_, _ = s.tty.Write(replies) // the agent may have gone
	return len(output), nil
}

func (s *session) look() agent.Screen {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := s.screen.View()
	return agent.Screen{
		Title: v.Title, Status: v.Status, Rows: v.Rows, BracketedPaste: v.BracketedPaste, CursorRow: v.CursorRow, CursorCol: v.CursorCol,
	}
}

// dump logs the screen in the form of the files in testdata.
func (s *session) dump(name string) {
	view := s.look()
	fmt.Printf("--- screen %s %s\ntitle: %s\nstatus: %s\npaste: %t\ncursor: %d %d\n%s\n--- %+v\n", s.adapter.ID(), name, view.Title, view.Status,
		view.BracketedPaste, view.CursorRow, view.CursorCol, strings.TrimRight(strings.Join(view.Rows, "\n"), " \n"), s.adapter.Observe(view))
}

func (s *session) until(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(25 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (s *session) hasExited() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

func (s *session) shows(text string) {
	s.t.Helper()
	s.until("the screen to show "+text, func() bool { return strings.Contains(strings.Join(s.look().Rows, "\n"), text) })
}

// observe waits until the screen has matched for a moment.
func (s *session) observe(what string, matches func(agent.Observation) bool) (seen agent.Observation) {
	s.t.Helper()
	since := time.Now()
	s.until(what, func() bool {
		if seen = s.adapter.Observe(s.look()); !matches(seen) {
			since = time.Now()
			return false
		}
		return time.Since(since) >= s.settle
	})
	return seen
}

func (s *session) ready() agent.Observation {
	s.t.Helper()
	return s.observe("the input box", func(o agent.Observation) bool { return o.State == agent.Ready })
}

func (s *session) dialog(kind agent.DialogKind) *agent.Dialog {
	s.t.Helper()
	return s.observe("a dialog: "+string(kind), func(o agent.Observation) bool { return o.Dialog != nil && o.Dialog.Kind == kind }).Dialog
}

// choose presses the first option with that role or a label that starts so.
func (s *session) choose(dialog *agent.Dialog, want string) {
	s.t.Helper()
	at := slices.IndexFunc(dialog.Options, func(o agent.Option) bool { return string(o.Role) == want || strings.HasPrefix(o.Label, want) })
	if at < 0 {
		s.t.Fatalf("no option %q in %+v", want, dialog)
	}
	s.press(dialog.Options[at].Keys)
}

func (s *session) press(keys string) {
	s.t.Helper()
	_, err := s.tty.WriteString(keys)
	must(s.t, err)
}

func (s *session) submit(text string) {
	s.t.Helper()
	for _, key := range s.adapter.Type(text) {
		s.press(string(key.Data))
		time.Sleep(key.Pause)
	}
}

// expect returns the next event of that kind, skipping those of read-only tools.
func (s *session) expect(kind agent.Kind) (ev agent.Event) {
	s.t.Helper()
	s.until("the event "+string(kind), func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		for s.seen < len(s.events) {
			ev = s.events[s.seen]
			s.seen++
			if ev.Kind == kind && (ev.Tool == nil || ev.Tool.Kind != agent.Read) {
				return true
			}
		}
		return false
	})
	return ev
}

// file returns the content of a file in the project, or "missing".
func (s *session) file(name string) string {
	data, err := os.ReadFile(filepath.Join(s.launch.Cwd, name))
	if err != nil {
		return "missing"
	}
	return string(data)
}
