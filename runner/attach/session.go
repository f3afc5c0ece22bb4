// Package attach joins a run from the standard streams of a local process.
//
// On a terminal it relays keys and output, and puts the terminal back however it ends. On pipes it
// relays exact bytes. It outlasts a restart of the server, and leaving never ends the run.
package attach

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"viewport/models"
	"viewport/runner/client"
	"viewport/runner/config"
	"viewport/runner/record"
)

// Session is one process's attachment to one run.
type Session struct {
	api    *client.Client
	revive func() error
	viewer string
	// Whether stdin and stdout are terminals.
	keyboard, display bool
	// launched says that the run was started for this session, and so stands in for a command run directly.
	launched bool
	path     string
}

// End is how a session ended.
type End struct {
	Detached bool
	ExitCode int
}

// left ends a session whose run goes on.
type left struct{ exitCode int }

func (left) Error() string { return "detached" }

// New prepares a session. Revive starts the server again if it dies.
func New(api *client.Client, revive func() error) *Session {
	return &Session{
		api: api, revive: revive, viewer: rand.Text(),
		keyboard: term.IsTerminal(int(os.Stdin.Fd())), display: term.IsTerminal(int(os.Stdout.Fd())),
	}
}

// Interactive reports whether a person is at both ends.
func (s *Session) Interactive() bool { return s.keyboard && s.display }

// Describe asks for a run whose streams are of the same kinds as this process's.
func (s *Session) Describe(request *client.Start) {
	s.launched = true
	request.Pipes, request.PipedInput = !s.display, !s.Interactive()
	if s.display {
		size := terminalSize()
		request.Viewer, request.Cols, request.Rows = s.viewer, size.Cols, size.Rows
	}
}

func terminalSize() (size record.Size) {
	size.Cols, size.Rows, _ = term.GetSize(int(os.Stdout.Fd())) // zero leaves the run's size alone
	return size
}

// Join relays until the run ends, and then leaves its last status in run; or until the user leaves.
func (s *Session) Join(ctx context.Context, run *models.Run) (End, error) {
	s.path = "/api/runs/" + run.ID
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGWINCH, syscall.SIGPIPE)
	if s.display || !signal.Ignored(syscall.SIGHUP) { // under nohup the output is still wanted
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(signals)
	// A run on pipes has no terminal of its own to echo and edit lines, so this one goes on doing that.
	raw := s.Interactive() && run.Runner == models.RunnerPTY && run.Active()
	if raw {
		saved, err := term.MakeRaw(int(os.Stdin.Fd()))
		if err != nil {
			return End{}, err
		}
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), saved) }() // it fails only if the terminal is gone
	}
	out := &output{Session: s, answers: raw}
	defer out.restore()
	go s.relaySignals(ctx, signals, raw, leave)
	if raw {
		go func() { leave(s.relayKeys(ctx)) }()
	} else if run.Active() {
		go s.relayPipe(ctx, leave)
	}

	// A write to a pipe that nobody reads can block for good, so it is not waited for once the user leaves.
	ended := make(chan error, 1)
	go func() { ended <- out.relay(ctx, run) }()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return s.conclude(run, err)
}

func (s *Session) conclude(run *models.Run, err error) (End, error) {
	if gone, ok := errors.AsType[left](err); ok {
		return End{Detached: true, ExitCode: gone.exitCode}, nil
	}
	switch {
	case errors.Is(err, syscall.EPIPE) && s.launched:
		// As in `yes | head`: a command ends when its reader does.
		run.Status = models.Killed
		return End{ExitCode: signalExit(syscall.SIGPIPE)}, s.post(context.Background(), "/kill", nil)
	case errors.Is(err, syscall.EPIPE), errors.Is(err, syscall.EIO):
		return End{Detached: true, ExitCode: signalExit(syscall.SIGHUP)}, nil
	case err != nil:
		return End{}, err
	case run.ExitCode != nil:
		return End{ExitCode: *run.ExitCode}, nil
	case run.Signal != "":
		return End{ExitCode: signalExit(unix.SignalNum(string(run.Signal)))}, nil
	}
	return End{ExitCode: 1}, nil
}

func signalExit(sig syscall.Signal) int { return 128 + int(sig) }

func (s *Session) relaySignals(ctx context.Context, signals <-chan os.Signal, raw bool, leave func(error)) {
	for {
		var sig syscall.Signal
		select {
		case <-ctx.Done():
			return
		case received := <-signals:
			sig = received.(syscall.Signal)
		}
		switch {
		case sig == syscall.SIGPIPE: // the failed write reports it
		case sig == syscall.SIGWINCH:
			if raw {
				_ = s.post(ctx, "/resize", client.Resize{Size: terminalSize(), Viewer: s.viewer}) // the next key carries the size too
			}
		case sig == syscall.SIGINT && !raw && s.launched:
			if err := s.post(ctx, "/signal", client.Signal{Signal: "SIGINT"}); err != nil {
				leave(err)
			}
		default:
			leave(left{signalExit(sig)})
		}
	}
}

// post acts on the run, waiting for a server or for room. A run that has ended is no error: its output says so.
func (s *Session) post(ctx context.Context, action string, body any) error {
	for {
		err := s.api.Call(ctx, http.MethodPost, s.path+action, body, nil)
		if client.Refused(err, "not_active") || client.Refused(err, "input_closed") {
			return nil
		}
		if !errors.Is(err, config.ErrNoServer) && !client.Refused(err, "input_full") {
			return err
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context) error {
	select {
	case <-time.After(50 * time.Millisecond):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
