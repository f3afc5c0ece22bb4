package runner

import (
	"context"
	"math"
	"time"

	"viewport/models"
	"viewport/runner/screen"
)

// Frame is a run's screen just after an event.
type Frame struct {
	*screen.Screen
	EventID, LastEvent int64
	At                 time.Time
}

// FrameAfter replays a run up to an event, from the checkpoint before it.
func (r *Runner) FrameAfter(ctx context.Context, run *models.Run, event int64) (*Frame, error) {
	frame, err := r.replay(ctx, run, event, event, time.Time{})
	if err == nil && event > frame.LastEvent {
		return nil, models.NotFound.Errorf("no_such_event", "This run has %d events, so there is no event %d.", frame.LastEvent, event)
	}
	return frame, err
}

// FrameAt replays a run up to a time.
func (r *Runner) FrameAt(ctx context.Context, run *models.Run, at time.Time) (*Frame, error) {
	checkpoint, err := r.DB.CheckpointEventAt(run.ID, at)
	if err != nil {
		return nil, err
	}
	return r.replay(ctx, run, checkpoint, math.MaxInt64, at)
}

// replay plays from the checkpoint at or before one event through another, and not past a time that is set.
func (r *Runner) replay(ctx context.Context, run *models.Run, from, through int64, until time.Time) (*Frame, error) {
	restored, start, err := loadScreen(r.DB, run, from)
	if err != nil {
		return nil, err
	}
	reader, last, err := r.Events(run.ID, start.ID)
	if err != nil {
		return nil, err
	}
	frame := &Frame{Screen: restored, EventID: start.ID, LastEvent: last, At: start.At}
	for e, err := range reader.Through(ctx, min(through, last)) {
		if err != nil {
			return nil, err
		}
		if !until.IsZero() && e.At.After(until) {
			break
		}
		play(restored, e)
		restored.TakeLines() // or they would pile up
		frame.EventID, frame.At = e.ID, e.At
	}
	return frame, nil
}
