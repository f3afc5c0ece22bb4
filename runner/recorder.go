package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/hold"
	"viewport/runner/record"
)

func (l *liveRun) active() bool {
	select {
	case <-l.ended:
		return false
	default:
		return l.conn.Load() != nil
	}
}

// record moves the holder's frames into the log until the run or ctx ends.
//
// A frame's number is its event's id, so a frame that is sent again after a crash gets the same id.
func (r *Runner) record(ctx context.Context, live *liveRun, unreachable error) error {
	var err error
	if live.run.Active() {
		err = r.recordToEnd(ctx, live, unreachable)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			err = r.lose(ctx, live, err)
		}
	}
	close(live.ended)
	live.log.Close()
	if err == nil {
		r.clear(live.run)
	}
	return err
}

func (r *Runner) connect(live *liveRun) error {
	conn, err := hold.Open(r.Config.Dir.Run(live.run.ID), live.log.Last())
	if err == nil {
		live.conn.Store(conn)
	}
	return err
}

// recordToEnd connects again for as long as the holder may be alive. It fails only once the run is lost.
func (r *Runner) recordToEnd(ctx context.Context, live *liveRun, err error) error {
	for gone := false; ; {
		if err == nil {
			r.noteTrouble(live, "")
			err = r.recordFrames(ctx, live)
		}
		if err == nil || errors.Is(err, hold.ErrLost) || ctx.Err() != nil {
			return err
		}
		r.noteTrouble(live, "The process that holds this run's terminal cannot be reached ("+err.Error()+"). Viewport keeps trying.")
		if live.run.HolderPID != 0 && errors.Is(syscall.Kill(live.run.HolderPID, 0), syscall.ESRCH) {
			if gone {
				return err // even its spool cannot be read
			}
			gone = true
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
		err = r.connect(live)
	}
}

func (r *Runner) recordFrames(ctx context.Context, live *liveRun) error {
	conn := live.conn.Load()
	var parts sync.WaitGroup
	defer parts.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	parts.Go(func() { live.log.Commit(ctx) })
	parts.Go(func() {
		defer conn.Close()
		for {
			select {
			case <-conn.Changed():
				r.Feed.Publish(feed.Hook, live.run.ID)
				r.Feed.Publish(feed.Run, live.run.ID)
			case <-ctx.Done():
				return
			}
		}
	})
	for {
		frame, err := conn.Next()
		if err == nil {
			err = r.recordFrame(ctx, live, frame)
		}
		if err != nil || frame.Kind == hold.Exit {
			return err
		}
	}
}

func (r *Runner) recordFrame(ctx context.Context, live *liveRun, frame hold.Frame) error {
	e := record.Event{ID: frame.Seq, At: frame.At.UTC()}
	switch frame.Kind {
	case hold.Output:
		e.Type, e.Data = record.Output, frame.Data
	case hold.Stderr:
		e.Type, e.Data = record.Stderr, frame.Data
	case hold.Input:
		e.Type, e.Data = record.Input, record.Encode(record.Typed{Bytes: frame.Count})
	case hold.Resize:
		e.Type, e.Data = record.Resize, record.Encode(record.Size{Cols: frame.Cols, Rows: frame.Rows})
	case hold.Hook:
		return r.recordHook(ctx, live, e, frame.Data)
	case hold.Paused:
		return r.recordState(ctx, live, e, record.State{Status: models.Paused}, "")
	case hold.Resumed:
		return r.recordState(ctx, live, e, record.State{Status: models.Running}, "")
	case hold.Exit:
		return r.recordState(ctx, live, e, exitState(live.run, frame), "")
	default:
		return fmt.Errorf("its holder sent a frame of unknown kind %d", frame.Kind)
	}
	return live.log.Append(ctx, e)
}

func exitState(run *models.Run, frame hold.Frame) record.State {
	state := record.State{Status: models.Exited, Signal: models.Optional(frame.Signal)}
	if frame.Signal == "" && !run.Outside() {
		state.ExitCode = &frame.ExitCode
	}
	if frame.Killed || frame.Signal != "" {
		state.Status = models.Killed
	}
	return state
}

func (r *Runner) recordHook(ctx context.Context, live *liveRun, e record.Event, payload []byte) error {
	defer r.Feed.Publish(feed.Hook, live.run.ID)
	e.Type = record.Hook
	report := &models.HookReport{RunID: live.run.ID, EventID: e.ID, At: e.At, Payload: record.Compress(payload)}
	return live.log.AppendWith(ctx, e, func(tx *models.DB) error { return tx.AddHookReport(report) })
}

// recordState commits a new status before anyone sees its event, so the two never disagree.
func (r *Runner) recordState(ctx context.Context, live *liveRun, e record.Event, state record.State, problem string) error {
	defer r.Feed.Publish(feed.Run, live.run.ID)
	e.Type, e.Data = record.Status, record.Encode(state)
	update := models.Run{Status: state.Status, ExitCode: state.ExitCode, Signal: state.Signal, Problem: models.Optional(problem)}
	fields := []string{"Status"}
	if state.Ended() {
		update.EndedAt = &e.At
		fields = append(fields, "ExitCode", "Signal", "Problem", "EndedAt", "Activity")
	}
	return live.log.AppendWith(ctx, e, func(tx *models.DB) error { return tx.UpdateRun(live.run.ID, update, fields...) })
}

// lose ends a run whose holder cannot be heard. It is dated by its last event, since the real end is unknown.
func (r *Runner) lose(ctx context.Context, live *liveRun, cause error) error {
	problem := "Viewport lost contact with this run: " + cause.Error() + "."
	if errors.Is(cause, hold.ErrLost) {
		problem = "The process that held this run's terminal is gone, as after a reboot. How the command ended is unknown."
	}
	end := record.Event{ID: live.log.Last() + 1, At: live.run.StartedAt}
	if events, err := r.Latest(ctx, live.run.ID, 1); err == nil && len(events) > 0 {
		end.At = events[0].At
	}
	return r.recordState(ctx, live, end, record.State{Status: models.Lost}, problem)
}

// committed lets the holder drop what is stored, or notes why nothing can be.
func (r *Runner) committed(live *liveRun, event int64, err error) {
	if err != nil {
		r.noteTrouble(live, "The recording cannot be stored ("+err.Error()+"). The output is kept until it can.")
		return
	}
	r.noteTrouble(live, "")
	if conn := live.conn.Load(); conn != nil {
		_ = conn.Ack(event) // the next acknowledgement covers one that is lost
	}
}

func (r *Runner) noteTrouble(live *liveRun, trouble string) {
	live.mu.Lock()
	changed := trouble != live.trouble
	live.trouble = trouble
	live.mu.Unlock()
	if changed {
		r.Feed.Publish(feed.Run, live.run.ID)
	}
}
