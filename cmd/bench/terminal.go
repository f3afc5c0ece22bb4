package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/coder/websocket"
	"github.com/creack/pty"

	"viewport/models"
	"viewport/runner/client"
)

const streamBytes = 64_000_000

// stream is a file that `cat` prints through a PTY.
type stream struct {
	path    string
	printed int // what comes out of the PTY, which adds a carriage return to each line
}

func terminalWork() []work {
	s := &stream{}
	return []work{{
		name: "64 MB coloured log through a PTY", bytes: streamBytes,
		prepare: func(_ context.Context, b *bench) error {
			data := generate(streamBytes, logLine)
			s.path, s.printed = filepath.Join(b.inputs, "stream"), len(data)+bytes.Count(data, []byte("\n"))
			return os.WriteFile(s.path, data, 0o600)
		},
		contenders: []contender{
			{name: "Viewport, to an SSE client", trial: s.viewportEvents},
			{name: "Viewport, to a terminal", trial: s.viewportTerminal},
			{name: "tmux", peer: true, needs: []string{"tmux"}, trial: s.tmux},
			{name: "asciinema", peer: true, needs: []string{"asciinema"}, trial: s.asciinema},
			{name: "ttyd", peer: true, needs: []string{"ttyd"}, trial: s.ttyd},
			{name: "bare PTY", peer: true, trial: func(ctx context.Context, b *bench) (time.Duration, error) {
				return s.inTerminal(b.command(ctx, "cat", s.path), 0)
			}},
		},
	}}
}

// inTerminal times a program, from its start until its terminal has had all the output.
func (s *stream) inTerminal(cmd *exec.Cmd, forgiven int) (time.Duration, error) {
	start := time.Now()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: cols, Rows: rows})
	if err != nil {
		return 0, err
	}
	defer terminal.Close()
	shown, _ := io.Copy(io.Discard, terminal) // the end of a PTY is an error
	err = cmd.Wait()
	return time.Since(start), errors.Join(err, s.check(int(shown)+forgiven))
}

func (s *stream) check(delivered int) error {
	if delivered < s.printed {
		return fmt.Errorf("only %d of %d bytes were delivered", delivered, s.printed)
	}
	return nil
}

// viewportEvents runs from the request that starts the run to the end of its event stream.
// The stream's last event is sent only once everything is committed.
func (s *stream) viewportEvents(ctx context.Context, b *bench) (time.Duration, error) {
	api, err := b.serve(ctx)
	if err != nil {
		return 0, err
	}
	start := time.Now()
	var run models.Run
	request := client.Start{Command: "cat " + s.path, Cwd: b.project(), Cols: cols, Rows: rows}
	if err := api.Call(ctx, http.MethodPost, "/api/runs", request, &run); err != nil {
		return 0, err
	}
	events, err := api.Open(ctx, http.MethodGet, "/api/runs/"+run.ID+"/events", nil)
	if err != nil {
		return 0, err
	}
	defer events.Close()
	// The stream is kept, and counted after the clock has stopped, as no peer's client decodes either.
	received := bytes.NewBuffer(make([]byte, 0, 2*s.printed))
	if _, err := received.ReadFrom(events); err != nil {
		return 0, err
	}
	took := time.Since(start)
	delivered, err := countOutput(received)
	return took, errors.Join(err, s.check(delivered), s.checkRecording(ctx, api))
}

func countOutput(events io.Reader) (count int, err error) {
	lines := bufio.NewScanner(events)
	for lines.Buffer(nil, 4<<20); lines.Scan(); {
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok && bytes.Contains(data, []byte(`"type":"output"`)) {
			var event struct{ Data string }
			if err := json.Unmarshal(data, &event); err != nil {
				return 0, err
			}
			count += len(event.Data)
		}
	}
	return count, lines.Err()
}

// viewportTerminal times `viewport run`, which exits only once everything is committed.
func (s *stream) viewportTerminal(ctx context.Context, b *bench) (time.Duration, error) {
	api, err := b.serve(ctx)
	if err != nil {
		return 0, err
	}
	took, err := s.inTerminal(b.command(ctx, b.viewport, "run", "--", "cat", s.path), 0)
	return took, errors.Join(err, s.checkRecording(ctx, api))
}

func (s *stream) checkRecording(ctx context.Context, api *client.Client) error {
	var list client.RunList
	if err := api.Call(ctx, http.MethodGet, "/api/runs", nil, &list); err != nil || len(list.Runs) == 0 {
		return errors.Join(errors.New("no run was recorded"), err)
	}
	recording, err := api.Open(ctx, http.MethodGet, "/api/runs/"+list.Runs[0].ID+"/recording", nil)
	if err != nil {
		return err
	}
	defer recording.Close()
	if stored, err := io.Copy(io.Discard, recording); err != nil || int(stored) != s.printed {
		return errors.Join(fmt.Errorf("the recording has %d of %d bytes", stored, s.printed), err)
	}
	return nil
}

func (s *stream) asciinema(ctx context.Context, b *bench) (time.Duration, error) {
	const droppedAtExit = 64 << 10 // it may leave the last few kB unshown
	return s.inTerminal(b.command(ctx, "asciinema", "rec", "--quiet", "--command", "cat "+s.path, filepath.Join(b.dir, "out.cast")), droppedAtExit)
}

// tmux has its best case: a running server, and no client to draw for.
func (s *stream) tmux(ctx context.Context, b *bench) (time.Duration, error) {
	socket := filepath.Join(b.dir, "tmux")
	tmux := func(ctx context.Context, args ...string) error {
		return b.command(ctx, "tmux", append([]string{"-S", socket, "-f", os.DevNull}, args...)...).Run()
	}
	script := fmt.Sprintf("tmux wait-for go; cat %s; tmux wait-for -S done; sleep 600", s.path)
	if err := tmux(ctx, "new-session", "-d", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), script); err != nil {
		return 0, err
	}
	start := time.Now()
	err := tmux(ctx, "wait-for", "-S", "go", ";", "wait-for", "done")
	took := time.Since(start)
	return took, errors.Join(err, tmux(context.WithoutCancel(ctx), "kill-server"))
}

// ttyd runs from the message that starts the command to the last byte on its WebSocket.
func (s *stream) ttyd(ctx context.Context, b *bench) (time.Duration, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	address := free.Addr().(*net.TCPAddr)
	free.Close()
	// ttyd drops the last output of a command that exits, so this one waits.
	server := b.command(ctx, "ttyd", "-i", "127.0.0.1", "-p", strconv.Itoa(address.Port), "sh", "-c", "cat "+s.path+"; read end")
	if err := server.Start(); err != nil {
		return 0, err
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }() // being killed is how it ends
	var socket *websocket.Conn
	for ; socket == nil; time.Sleep(10 * time.Millisecond) {
		//nolint:bodyclose // the library closes it
		if socket, _, err = websocket.Dial(ctx, "ws://"+address.String()+"/ws", &websocket.DialOptions{Subprotocols: []string{"tty"}}); ctx.Err() != nil {
			return 0, err
		}
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(-1)
	start := time.Now()
	err = socket.Write(ctx, websocket.MessageBinary, fmt.Appendf(nil, `{"columns":%d,"rows":%d}`, cols, rows))
	var message bytes.Buffer
	for delivered := 0; err == nil && delivered < s.printed; message.Reset() {
		var next io.Reader
		if _, next, err = socket.Reader(ctx); err == nil {
			_, err = message.ReadFrom(next)
		}
		if output, ok := bytes.CutPrefix(message.Bytes(), []byte("0")); ok {
			delivered += len(output)
		}
	}
	return time.Since(start), err
}
