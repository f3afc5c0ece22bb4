package runner

import (
	"context"
	"errors"
	"io"
	"math"
	"time"

	"viewport/runner/record"
	"viewport/runner/screen"
)

const (
	// A screen further behind than this cannot be caught up by replaying, so viewers get the newest output instead.
	maxReplayBytes = 1 << 20
	glimpseBytes   = 32 << 10
	// pageRate is the bytes a second that a browser is sent, well under what xterm.js can draw.
	pageRate     = 1 << 20
	terminalLag  = time.Second
	repaintCheck = 200 * time.Millisecond
	// cancelSequence ends an escape sequence whose rest was skipped.
	cancelSequence = "\x18"
)

// Viewer is a sort of reader of a run's terminal.
type Viewer string

// A page and a terminal jump to the current screen when they fall behind. A pipe gets every byte.
const (
	Page     Viewer = "page"
	Terminal Viewer = "terminal" // a real terminal, which may answer queries
	Display  Viewer = "display"  // a real terminal whose answers would go nowhere
	Pipe     Viewer = "pipe"
)

// FromScreen, in place of an event id, starts a watch with the current screen.
const FromScreen = -1

// watcher is one viewer's passage through a live run.
type watcher struct {
	*follower
	viewer Viewer
	send   func([]record.Event) error
	rough  bool // output was skipped, so the viewer's screen may be wrong until it is painted again
}

// Watch sends a viewer a run's events after the given one, until the run or ctx ends.
// Where the viewer starts from the screen or jumps to it, it gets a Resize and a Paint.
func (r *Runner) Watch(ctx context.Context, id string, viewer Viewer, after int64, send func([]record.Event) error) error {
	live := r.findLive(id)
	if live == nil {
		return r.watchEnded(ctx, id, viewer, after, send)
	}
	w := &watcher{follower: live.follower, viewer: viewer, send: send}
	<-w.ready
	if viewer == Terminal {
		w.withLock(func() { w.queries.attach(w, w.at.ID) })
		defer w.withLock(func() { w.queries.detach(w) })
	}
	for {
		var err error
		if after == FromScreen {
			if after, err = w.jump(); err != nil {
				return err
			}
		}
		if again, err := w.relay(ctx, after); !again {
			return err
		}
		after = FromScreen
	}
}

func (r *Runner) watchEnded(ctx context.Context, id string, viewer Viewer, after int64, send func([]record.Event) error) error {
	run, err := r.DB.Run(id)
	if err != nil {
		return err
	}
	if after == FromScreen {
		last, at, err := loadScreen(r.DB, run, math.MaxInt64)
		if err != nil {
			return err
		}
		if err := send(paint(last, at)); err != nil {
			return err
		}
		after = at.ID
	}
	for e, err := range record.NewReader(r.DB, id, nil, after).Through(ctx, run.LastEvent) {
		if err != nil {
			return err
		}
		if e.Printed() && (viewer == Terminal || viewer == Display) {
			e.Data = screen.StripQueries(e.Data)
		}
		if err := send([]record.Event{e}); err != nil {
			return err
		}
	}
	return nil
}

func paint(s *screen.Screen, at record.Event) []record.Event {
	cols, rows := s.Size()
	return []record.Event{
		{ID: at.ID, At: at.At, Type: record.Resize, Data: record.Encode(record.Size{Cols: cols, Rows: rows})},
		{ID: at.ID, At: at.At, Type: record.Paint, Data: s.Paint()},
	}
}

func (f *follower) withLock(work func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	work()
}

func (w *watcher) screenIsNear() (near bool) {
	w.withLock(func() { near = w.live.log.Behind(w.at.ID) <= maxReplayBytes })
	return near
}

// jump brings the viewer to the present, and gives the event to go on from.
func (w *watcher) jump() (after int64, err error) {
	var events []record.Event
	near := w.screenIsNear()
	if near || !w.rough && w.viewer == Page {
		w.withLock(func() { events, after = paint(w.screen, w.at), w.at.ID })
	}
	if w.rough = !near; w.rough {
		after = w.live.log.Recent(glimpseBytes)
		events = append(events, record.Event{ID: after, Type: record.Output, Data: []byte(cancelSequence)})
	}
	return after, w.send(events)
}

// relay sends events until the run ends, or the viewer should jump again.
func (w *watcher) relay(ctx context.Context, after int64) (again bool, err error) {
	reader := record.NewReader(w.runner.DB, w.live.run.ID, w.live.log, after)
	for {
		events, err := w.next(ctx, reader)
		if errors.Is(err, io.EOF) {
			if w.rough && w.viewer == Page {
				err = w.catchUp(ctx, math.MaxInt64)
				return err == nil && w.screenIsNear(), err
			}
			return false, nil
		}
		if err == nil && len(events) > 0 {
			err = w.deliver(ctx, events)
		}
		if err != nil {
			return false, err
		}
		if w.rough && w.screenIsNear() || len(events) > 0 && w.lags(events[len(events)-1]) {
			return true, nil
		}
	}
}

// next waits for events. A rough viewer also wakes with none, to see whether it can be painted.
func (w *watcher) next(ctx context.Context, reader *record.Reader) ([]record.Event, error) {
	if !w.rough {
		return reader.Next(ctx)
	}
	brief, cancel := context.WithTimeout(ctx, repaintCheck)
	defer cancel()
	events, err := reader.Next(brief)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ctx.Err()
	}
	return events, err
}

func (w *watcher) deliver(ctx context.Context, events []record.Event) error {
	shown, size := make([]record.Event, len(events)), 0
	for i, e := range events {
		if size += len(e.Data); e.Printed() && (w.viewer == Terminal || w.viewer == Display) {
			answers := false
			w.withLock(func() { answers = w.queries.hand(w, e) })
			if !answers {
				e.Data = screen.StripQueries(e.Data)
			}
		}
		shown[i] = e
	}
	if err := w.send(shown); err != nil || w.viewer != Page || size < glimpseBytes/8 {
		return err
	}
	select {
	case <-time.After(time.Duration(size) * time.Second / pageRate):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *watcher) lags(sent record.Event) bool {
	if w.viewer == Pipe || w.viewer != Page && time.Since(sent.At) < terminalLag {
		return false
	}
	return w.live.log.Behind(sent.ID) > maxReplayBytes
}
