package handlers

import (
	"math"
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/pins"
	"viewport/runner/report"
	"viewport/views"
)

func (s *Server) runPage(c *fiber.Ctx) error { return s.renderRun(c, c.Params("run"), 0) }

func (s *Server) turnPage(c *fiber.Ctx) error {
	turn, err := s.turnOf(c)
	if err != nil {
		return err
	}
	return s.renderRun(c, turn.RunID, turn.ID)
}

func (s *Server) renderRun(c *fiber.Ctx, id string, onlyTurn int64) error {
	run, err := s.Runner.Run(id)
	if err != nil {
		return err
	}
	live, err := s.changeQuery(id, onlyTurn)
	if err != nil {
		return err
	}
	shell, err := s.shell(live)
	if err != nil {
		return err
	}
	if run.Runner == models.RunnerPtc {
		return s.tracePage(c, shell, run)
	}
	opening := views.Opening{OfTurn: onlyTurn != 0, Tab: c.Query("tab")}
	if c.Query("eventId") != "" {
		if opening.Frame, err = s.frameOf(c, run); err != nil {
			return err
		}
	}
	return render(c, views.RunPage(shell, run, opening))
}

// runRegions are the live parts of a run's page that show the run itself.
func (s *Server) runRegions(id string, _ url.Values) []region {
	changed := []feed.Topic{{Kind: feed.Run, ID: id}}
	plain := func(view func(*models.Run) templ.Component) func() (templ.Component, error) {
		return s.ofRun(id, func(run *models.Run) (templ.Component, error) { return view(run), nil })
	}
	pinned := []feed.Topic{{Kind: pins.Changed, ID: id}}
	marked := slices.Concat(changed, pinned, []feed.Topic{{Kind: feed.Turn, ID: id}, {Kind: report.Scanned, ID: id}})
	regions := []region{
		{id: "head", on: changed, ticks: true, view: plain(views.RunHead)},
		{id: "terminal-state", on: changed, view: plain(views.TerminalState)},
		{id: "marks", on: marked, ticks: true, view: s.ofRun(id, s.marks)},
	}
	if _, err := s.Runner.DB.Trace(id); err == nil {
		regions = []region{{id: "head", on: changed, view: plain(views.TraceHead)}, s.traceRegion(id)}
	}
	return append(regions, []region{
		{id: "pins", on: pinned, view: func() (templ.Component, error) { return s.pinList(id, math.MaxInt64) }},
		{id: "pin-count", on: pinned, view: func() (templ.Component, error) {
			count, err := s.Runner.DB.CountPins(id)
			return views.Count(count), err
		}},
	}...)
}

// ofRun makes the view of a region from the run as it stands at each render.
func (s *Server) ofRun(id string, view func(*models.Run) (templ.Component, error)) func() (templ.Component, error) {
	return func() (templ.Component, error) {
		run, err := s.Runner.Run(id)
		if err != nil {
			return nil, err
		}
		return view(run)
	}
}
