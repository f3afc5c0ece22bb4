package pins

import (
	"cmp"
	"context"
	"slices"
	"time"

	"viewport/models"
	"viewport/runner/evidence"
	"viewport/runner/record"
)

const (
	// DefaultMargin is how many lines come before and after the span, unless others are asked for.
	DefaultMargin = 8
	// driftReach is how far the lines of a pin are sought if they have moved.
	driftReach = 200
	// selectionReach covers what a page's terminal can scroll back to.
	selectionReach = 6000

	maxEvents     = 200
	maxEventBytes = 256 << 10
)

// Place names part of a run by its lines, or else by its events. The zero value is the present.
type Place struct {
	EventID   int64 `json:"eventId" form:"eventId"`
	ToEventID int64 `json:"toEventId" form:"toEventId"`
	Line      int64 `json:"line" form:"line"`
	ToLine    int64 `json:"toLine" form:"toLine"`
	// Selection is text from the screen there. If lines nearby hold it, the nearest are the place.
	Selection string `json:"selection,omitempty" form:"selection"`
}

// Margins say how much to show on each side of a place.
type Margins struct {
	Before, After int64
}

// Context is a bounded window on a run.
type Context struct {
	evidence.Window
	Run                *models.Run
	EventID, ToEventID int64
	At                 time.Time
	ByLine             bool // its events follow from its lines, and not the reverse
	// Pin is set if the window is that of a pin. Changed says that the transcript lacks the pin's text.
	Pin     *models.Pin
	Changed bool
}

// Context reads the window around a place in a run.
func (p *Pins) Context(ctx context.Context, runID string, place Place, margins Margins) (*Context, error) {
	run, text, err := p.open(ctx, runID)
	if err != nil {
		return nil, err
	}
	return p.read(ctx, run, text, place, margins)
}

// PinContext reads the window around a pin, following its text if that has moved since.
func (p *Pins) PinContext(ctx context.Context, id int64, margins Margins) (*Context, error) {
	pin, err := p.db.Pin(id)
	if err != nil {
		return nil, err
	}
	run, text, err := p.open(ctx, pin.RunID)
	if err != nil {
		return nil, err
	}
	c := &Context{Run: run, EventID: pin.EventID, ToEventID: pin.ToEventID, At: pin.At, Pin: pin}
	span, err := pinnedSpan(text, pin)
	if err == nil && span.Line == 0 {
		c.Changed = pin.Text != ""
		span, err = evidence.SpanOfEvents(text, pin.EventID, pin.ToEventID)
	}
	if err == nil {
		c.Window, err = evidence.ReadWindow(text, span, margins.Before, margins.After)
	}
	return c, err
}

func pinnedSpan(text *record.Text, pin *models.Pin) (evidence.Span, error) {
	if pin.Line == 0 {
		return evidence.Span{}, nil
	}
	span := evidence.Span{Line: pin.Line, ToLine: pin.ToLine}
	now, err := evidence.ReadWindow(text, span, 0, 0)
	if err == nil && quote(now.Text()) == pin.Text {
		return span, nil
	}
	if err != nil && !models.NotFound.Is(err) {
		return span, err
	}
	return evidence.Locate(text, pin.Text, min(pin.Line, now.Total), driftReach+min(pin.ToLine-pin.Line, evidence.MaxSpan))
}

func (p *Pins) open(ctx context.Context, runID string) (*models.Run, *record.Text, error) {
	run, err := p.db.Run(runID)
	if err != nil {
		return nil, nil, err
	}
	text, _ := p.runner.Lines(ctx, runID)
	return run, text, ctx.Err()
}

func (p *Pins) read(ctx context.Context, run *models.Run, text *record.Text, place Place, margins Margins) (*Context, error) {
	if err := place.check(); err != nil {
		return nil, err
	}
	c, span := &Context{Run: run}, evidence.Span{Line: place.Line, ToLine: max(place.Line, place.ToLine)}
	var err error
	if c.ByLine = place.Line != 0; !c.ByLine {
		if err = p.dateEvents(ctx, c, place); err == nil {
			span, err = evidence.SpanOfEvents(text, c.EventID, c.ToEventID)
		}
	}
	if err == nil && place.Selection != "" {
		var selected evidence.Span
		if selected, err = evidence.Locate(text, place.Selection, span.ToLine, selectionReach); selected.Line != 0 {
			span, c.ByLine = selected, true
		}
	}
	if err == nil {
		c.Window, err = evidence.ReadWindow(text, span, margins.Before, margins.After)
	}
	if err != nil || !c.ByLine {
		return c, err
	}
	lines := slices.DeleteFunc(slices.Clone(c.Lines), func(line record.Line) bool { return !c.Has(line.Number) })
	end, err := text.Range(c.ToLine, c.ToLine, 0) // which a clipped window lacks
	lines = append(lines, end...)
	byEvent := func(a, b record.Line) int { return cmp.Compare(a.Event, b.Event) }
	earliest := slices.MinFunc(lines, byEvent)
	c.EventID, c.At, c.ToEventID = earliest.Event, earliest.At, slices.MaxFunc(lines, byEvent).Event
	return c, err
}

func (place Place) check() error {
	for _, ends := range [][2]int64{{place.Line, place.ToLine}, {place.EventID, place.ToEventID}} {
		if from, to := ends[0], ends[1]; from < 0 || to != 0 && (from == 0 || to < from) {
			return models.Invalid.Errorf("bad_span", "A span from %d to %d is empty. Lines and events count from 1, and the end may not come before the start.", from, to)
		}
	}
	return nil
}

// dateEvents checks that a place's events exist, and notes them with the time of the first.
func (p *Pins) dateEvents(ctx context.Context, c *Context, place Place) error {
	_, last, err := p.runner.Events(c.Run.ID, 0)
	if err != nil {
		return err
	}
	c.EventID, c.At = cmp.Or(place.EventID, last), c.Run.StartedAt
	if c.ToEventID = max(c.EventID, place.ToEventID); c.ToEventID > last {
		return models.NotFound.Errorf("no_such_event", "This run has %d events, so there is no event %d.", last, c.ToEventID)
	}
	events, err := p.Events(ctx, &Context{Run: c.Run, EventID: c.EventID, ToEventID: c.EventID}, Margins{})
	if len(events) > 0 {
		c.At = events[0].At
	}
	return err
}

// Events gives the events of a window, with margins counted in events. Where a limit cuts them, the window's first stays.
func (p *Pins) Events(ctx context.Context, c *Context, margins Margins) (events []record.Event, err error) {
	reader, last, err := p.runner.Events(c.Run.ID, max(c.EventID-1-min(margins.Before, maxEvents/2), 0))
	if err != nil {
		return nil, err
	}
	size := 0
	for e, err := range reader.Through(ctx, min(c.ToEventID+min(margins.After, maxEvents), last)) {
		if err != nil {
			return nil, err
		}
		events, size = append(events, e), size+len(e.Data)
		for e.ID < c.EventID && size > maxEventBytes/2 {
			events, size = events[1:], size-len(events[0].Data)
		}
		if size >= maxEventBytes || len(events) == maxEvents {
			break
		}
	}
	return events, nil
}
