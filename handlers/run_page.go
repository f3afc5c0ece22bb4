package handlers

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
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
	return render(c, views.RunPage(shell, run, onlyTurn != 0))
}

// runRegions are the live parts of a run's page that show the run itself.
func (s *Server) runRegions(id string, _ url.Values) []region {
	changed := []feed.Topic{{Kind: feed.Run, ID: id}}
	plain := func(view func(*models.Run) templ.Component) func() (templ.Component, error) {
		return s.ofRun(id, func(run *models.Run) (templ.Component, error) { return view(run), nil })
	}
	return []region{
		{id: "head", on: changed, ticks: true, view: plain(views.RunHead)},
		{id: "terminal-state", on: changed, view: plain(views.TerminalState)},
	}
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
