package runner

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/hold"
	"viewport/runner/record"
)

const (
	minCols, maxCols = 20, 1000
	minRows, maxRows = 5, 500
	// MaxInput is the most that one write to a run may hold.
	MaxInput     = 4 << 20
	inputTimeout = 10 * time.Second
)

// Signals lists what may be sent to a run.
func Signals() []string {
	return []string{"SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGKILL", "SIGUSR1", "SIGUSR2"}
}

// reports matches what a terminal sends with no key pressed: answers to queries, focus and mouse reports.
var reports = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\x1b\[([IO]|<[\d;]+[Mm]|[?>]?[\d;]+(\$y|[Rcnt])|\?\d+u)|\x1b[\]P_][^\a\x1b]*(\a|\x1b\\))+$`)
})

// Input is something to write to a run.
type Input struct {
	Data []byte
	// Viewer names the page or terminal on which Data was typed, and Size is the size that it would like.
	Viewer string
	Size   record.Size
	// End closes a piped stdin after Data.
	End bool
}

// control acts on an active run's holder.
func (r *Runner) control(id string, act func(live *liveRun) error) error {
	err := hold.ErrEnded
	if live := r.findLive(id); live != nil && live.active() {
		err = act(live)
	}
	if errors.Is(err, hold.ErrClosed) {
		return models.Unavailable.Errorf("unreachable", "The process that holds run %s cannot be reached just now. Try again.", id)
	}
	if errors.Is(err, hold.ErrNoCommand) {
		return models.Conflict.Errorf("no_terminal",
			"Run %s was started outside Viewport, so it has no terminal here. Use the agent's own, or start it with `viewport run`.", id)
	}
	if !errors.Is(err, hold.ErrEnded) {
		return err
	}
	if _, err := r.DB.Run(id); err != nil {
		return err
	}
	return models.Conflict.Errorf("not_active", "Run %s is not running.", id)
}

// Write sends input to a run. Whoever types takes over the size of its terminal.
func (r *Runner) Write(ctx context.Context, id string, in Input) error {
	if len(in.Data) > MaxInput {
		return errInputTooLarge()
	}
	return r.control(id, func(live *liveRun) error {
		if in.Viewer != "" && live.run.PipedInput {
			return live.typeOnPipe(ctx, in.Data)
		}
		if in.Viewer != "" && !reports().Match(in.Data) {
			if err := live.resize(in.Viewer, true, fitSize(in.Size)); err != nil {
				return err
			}
		}
		if err := live.write(ctx, in.Data); err != nil || !in.End {
			return err
		}
		return live.conn.Load().CloseInput()
	})
}

func errInputTooLarge() error {
	return models.TooLarge.Errorf("too_large", "Input may hold at most %d MB at a time.", MaxInput>>20)
}

func (l *liveRun) write(ctx context.Context, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, inputTimeout)
	defer cancel()
	err := l.conn.Load().Write(ctx, data)
	if errors.Is(err, hold.ErrInputFull) {
		return models.TooMany.Errorf("input_full", "The command is not reading its input, so none of this was sent. Try again later.")
	}
	if errors.Is(err, hold.ErrInputClosed) {
		return models.Conflict.Errorf("input_closed", "The command's input is closed.")
	}
	return err
}

// typeOnPipe does for keys what a PTY would.
func (l *liveRun) typeOnPipe(ctx context.Context, keys []byte) error {
	switch string(keys) {
	case "\x03":
		return l.conn.Load().Signal("SIGINT")
	case "\x04":
		return l.conn.Load().CloseInput()
	}
	return l.write(ctx, bytes.ReplaceAll(keys, []byte("\r"), []byte("\n")))
}

// Resize sets the size of a run's terminal. A named viewer is heeded only if no other has typed since it did.
func (r *Runner) Resize(id, viewer string, size record.Size) error {
	if viewer != "" {
		size = fitSize(size)
	}
	if err := checkSize(size); err != nil {
		return err
	}
	return r.control(id, func(live *liveRun) error { return live.resize(viewer, viewer == "", size) })
}

func (l *liveRun) resize(viewer string, claim bool, size record.Size) error {
	l.sizing.Lock()
	defer l.sizing.Unlock()
	if size == (record.Size{}) || !claim && l.typist != viewer {
		return nil
	}
	if l.typist = viewer; size == l.size {
		return nil
	}
	l.size = size
	return l.conn.Load().Resize(size.Cols, size.Rows)
}

// fitSize brings a viewer's own size within the limits. A tiny window would make agents garble their screens.
func fitSize(size record.Size) record.Size {
	if size.Cols <= 0 || size.Rows <= 0 {
		return record.Size{}
	}
	return record.Size{Cols: min(max(size.Cols, minCols), maxCols), Rows: min(max(size.Rows, minRows), maxRows)}
}

func checkSize(size record.Size) error {
	if size == (record.Size{}) || size != fitSize(size) {
		return models.Invalid.Errorf("bad_size", "The size must be %d to %d cols by %d to %d rows, not %d by %d.",
			minCols, maxCols, minRows, maxRows, size.Cols, size.Rows)
	}
	return nil
}

// Signal sends a signal, such as SIGINT or int, to everything that a run started.
func (r *Runner) Signal(id, name string) error {
	signal := "SIG" + strings.TrimPrefix(strings.ToUpper(name), "SIG")
	if !slices.Contains(Signals(), signal) {
		return models.Invalid.Errorf("bad_signal", "The signal %q is not one of %s.", name, strings.Join(Signals(), ", "))
	}
	return r.control(id, func(live *liveRun) error { return live.conn.Load().Signal(signal) })
}

// Kill ends everything that a run started: SIGTERM, then SIGKILL after 1.5 s. It does not wait.
// A run from outside ends too, but its agent is left alone.
func (r *Runner) Kill(id string) error {
	return r.control(id, func(live *liveRun) error { return live.conn.Load().Kill() })
}

// KillAll kills every active run and waits until their ends are recorded.
func (r *Runner) KillAll(ctx context.Context) {
	for id := range r.launching.Range {
		r.AwaitLaunch(id.(string))
	}
	var runs sync.WaitGroup
	defer runs.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, live := range r.live {
		runs.Go(func() {
			if live.active() {
				_ = live.conn.Load().Kill() // it fails only for a run that is ending anyway
			}
			select {
			case <-live.ended:
			case <-ctx.Done():
			}
		})
	}
}

// Pause stops everything that a run started.
func (r *Runner) Pause(ctx context.Context, id string) error {
	return r.changeStatus(ctx, id, models.Paused, (*hold.Conn).Pause)
}

// Resume reverses Pause.
func (r *Runner) Resume(ctx context.Context, id string) error {
	return r.changeStatus(ctx, id, models.Running, (*hold.Conn).Resume)
}

// changeStatus returns once the new status is recorded, so that the caller's next look at the run shows it.
func (r *Runner) changeStatus(ctx context.Context, id string, status models.Status, act func(*hold.Conn) error) error {
	changes := r.Feed.Listen(feed.Topic{Kind: feed.Run, ID: id})
	defer changes.Close()
	if err := r.control(id, func(live *liveRun) error { return act(live.conn.Load()) }); err != nil {
		return err
	}
	// The holder has acted, so a recorder that is slow to say so is no failure.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for {
		if run, err := r.DB.Run(id); err != nil || run.Status == status || !run.Active() {
			return err
		}
		select {
		case <-changes.C:
		case <-ctx.Done():
			return nil
		}
	}
}
