package handlers

import (
	"math"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner"
	"viewport/views"
)

// replay gives the screen that a query names: after an event, some milliseconds into the run, at a step of the scrubber, or now.
func (s *Server) replay(c *fiber.Ctx, run *models.Run) (*runner.Frame, error) {
	if text := c.Query("eventId"); text != "" {
		event, err := number("eventId", text, 0)
		if err != nil {
			return nil, err
		}
		return s.Runner.FrameAfter(c.UserContext(), run, event)
	}
	step, err := number("step", c.Query("step"), views.ScrubberSteps)
	if err != nil {
		return nil, err
	}
	// The end is rounded up, so that it takes in the last event.
	ms, err := number("ms", c.Query("ms"), (run.Duration().Milliseconds()+1)*min(step, views.ScrubberSteps)/views.ScrubberSteps)
	if err != nil {
		return nil, err
	}
	return s.Runner.FrameAt(c.UserContext(), run, run.StartedAt.Add(time.Duration(min(ms, math.MaxInt64/int64(time.Millisecond)))*time.Millisecond))
}

func (s *Server) frameOf(c *fiber.Ctx, run *models.Run) (*views.Frame, error) {
	frame, err := s.replay(c, run)
	if err != nil {
		return nil, err
	}
	cols, _ := frame.Size()
	return &views.Frame{Run: run, EventID: frame.EventID, LastEvent: frame.LastEvent, At: frame.At, Cols: cols, Rows: frame.Styled()}, nil
}

// replayFrame covers the terminal with an earlier screen. The scrubber's end uncovers it.
func (s *Server) replayFrame(c *fiber.Ctx) error {
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return err
	}
	var frame *views.Frame
	if c.QueryInt("step") < views.ScrubberSteps {
		if frame, err = s.frameOf(c, run); err != nil {
			return err
		}
	}
	view := views.Replay(run, frame, c.Get("HX-Source") != "input#scrubber")
	if !run.Active() {
		return render(c, view)
	}
	marks, err := s.marks(run) // the scale has grown since they were placed
	if err != nil {
		return err
	}
	return render(c, templ.Join(view, views.Morph("marks", marks)))
}

func (s *Server) runScreen(c *fiber.Ctx) error {
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return err
	}
	frame, err := s.replay(c, run)
	if err != nil {
		return err
	}
	cols, rows := frame.Size()
	return c.JSON(struct {
		EventID int64     `json:"eventId"`
		At      time.Time `json:"at"`
		Cols    int       `json:"cols"`
		Rows    int       `json:"rows"`
		Text    string    `json:"text"`
	}{frame.EventID, frame.At, cols, rows, strings.TrimRight(strings.Join(frame.View().Rows, "\n"), "\n")})
}

func (s *Server) marks(run *models.Run) (_ templ.Component, err error) {
	marks := views.Marks{Run: run}
	if marks.Turns, err = s.Runner.DB.TurnStarts(run.ID); err != nil {
		return nil, err
	}
	if marks.Pins, err = s.Runner.DB.PinnedMoments(run.ID); err != nil {
		return nil, err
	}
	marks.Errors, err = s.errorMarks(run)
	return views.MarkList(marks), err
}

// errorMarks gives the moments that the scrubber marks as errors.
func (s *Server) errorMarks(run *models.Run) ([]models.Moment, error) {
	calls, err := s.Runner.DB.FailedCalls(run.ID)
	if err != nil {
		return nil, err
	}
	lines, err := s.Reports.Errors(run.ID)
	return append(calls, lines...), err
}
