package attach

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner/record"
	"viewport/runner/screen"
)

// reviveAfter leaves a restart time to bring its own server up.
const reviveAfter = 3 * time.Second

// output shows a run's events on stdout and stderr.
type output struct {
	*Session
	answers bool        // this terminal's answers to queries reach the run
	size    record.Size // the run's
	after   *int64      // the last event shown; nil to start from the current screen

	mu       sync.Mutex
	modes    screen.Modes
	midLine  bool
	restored bool
}

// errBroken means that the stream ended before the run did.
var errBroken = errors.New("the server went away")

// relay shows events until the run ends, through any number of servers.
func (o *output) relay(ctx context.Context, run *models.Run) error {
	if o.launched || !o.display {
		o.after = new(int64(0))
	}
	for lostAt := (time.Time{}); ; {
		body, err := o.api.Open(ctx, http.MethodGet, o.streamPath(), nil)
		if _, refused := errors.AsType[*models.Error](err); refused {
			return err
		}
		if err == nil {
			err = o.show(body, run)
			body.Close()
			if !errors.Is(err, errBroken) {
				return err
			}
			// A stream that starts from the screen of a run that has just ended holds no status.
			if o.api.Call(ctx, http.MethodGet, o.path, nil, run) == nil && !run.Active() && o.after != nil && *o.after >= run.LastEvent {
				return nil
			}
			lostAt = time.Time{}
		}
		if lostAt.IsZero() {
			lostAt = time.Now()
		} else if time.Since(lostAt) > reviveAfter {
			if err := o.revive(); err != nil {
				return fmt.Errorf("%w, and could not be started again: %w", errBroken, err)
			}
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func (o *output) streamPath() string {
	path := o.path + "/terminal?as=pipe"
	if o.answers {
		path = o.path + "/terminal?as=terminal"
	} else if o.display {
		path = o.path + "/terminal?as=display"
	}
	if o.after != nil {
		path += fmt.Sprint("&after=", *o.after)
	}
	return path
}

func (o *output) show(body io.Reader, run *models.Run) error {
	events := bufio.NewReader(body)
	buffer := make([]byte, 256<<10)
	for {
		e, err := record.ReadEvent(events, buffer)
		if err != nil {
			return errBroken
		}
		if err := o.write(e); err != nil {
			return err
		}
		o.after = &e.ID
		if e.Type != record.Status {
			continue
		}
		if state := record.Decode[record.State](e); state.Ended() {
			run.Status, run.ExitCode, run.Signal = state.Status, state.ExitCode, state.Signal
			return nil
		}
	}
}

func (o *output) write(e record.Event) (err error) {
	if e.Type == record.Resize {
		o.size = record.Decode[record.Size](e)
	}
	if !e.Printed() && e.Type != record.Paint || len(e.Data) == 0 {
		return nil
	}
	to, data := os.Stdout, e.Data
	if e.Type == record.Stderr {
		to = os.Stderr
	}
	if o.display {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.restored {
			return nil
		}
		if e.Type == record.Paint {
			// A full reset would also wipe the user's scrollback.
			data = slices.Concat([]byte("\x18"), o.modes.Reset(), []byte("\x1b[H\x1b[2J"), refit(data, o.size, terminalSize()))
		}
		o.modes.Scan(data)
		o.midLine = data[len(data)-1] != '\n'
	}
	_, err = to.Write(data)
	return err
}

// refit redraws a screen for a terminal of another size, since watching never resizes a run.
func refit(paint []byte, from, to record.Size) []byte {
	if from == to || to.Cols == 0 || to.Rows == 0 {
		return paint
	}
	copied := screen.New(screen.Options{Cols: from.Cols, Rows: from.Rows})
	copied.Write(0, time.Time{}, paint)
	copied.Resize(0, time.Time{}, to.Cols, to.Rows)
	return copied.Paint()
}

// restore undoes the modes that the run left on, and starts a fresh line.
func (o *output) restore() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.restored = true
	if !o.display {
		return
	}
	reset := o.modes.Reset()
	if o.midLine {
		reset = append(reset, "\r\n"...)
	}
	_, _ = os.Stdout.Write(reset) // it fails only if the terminal is gone
}
