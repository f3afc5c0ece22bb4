package handlers

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/views"
)

const (
	turnsShown    = 20
	maxTurnsShown = 200
)

// turnWindow is the turns that a run's page keeps live. Its start is fixed, so no turn drops out as new ones come.
type turnWindow struct {
	after int64 // those after this id
	only  int64 // or this one alone
}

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
	window := turnWindow{only: onlyTurn}
	if window.after, err = s.Runner.DB.TurnBack(id, 0, turnsShown); err != nil {
		return err
	}
	changes, err := s.changes(run, window)
	if err != nil {
		return err
	}
	shell, err := s.shell(id, url.Values{"run": {id}, "after": {fmt.Sprint(window.after)}, "only": {fmt.Sprint(window.only)}})
	if err != nil {
		return err
	}
	return render(c, views.RunPage(shell, run, changes))
}

func (s *Server) changes(run *models.Run, window turnWindow) (views.Changes, error) {
	if window.only != 0 {
		turns, err := s.Runner.DB.Turns(run.ID, window.only-1, 1)
		return views.Changes{Run: run, Turns: turns, Alone: true}, err
	}
	floor, err := s.Runner.DB.TurnBack(run.ID, 0, maxTurnsShown)
	if err != nil {
		return views.Changes{}, err
	}
	return s.turnsAfter(run, max(window.after, floor), maxTurnsShown)
}

func (s *Server) turnsAfter(run *models.Run, after int64, limit int) (views.Changes, error) {
	turns, err := s.Runner.DB.Turns(run.ID, after, limit)
	slices.Reverse(turns)
	return views.Changes{Run: run, Turns: turns, Earlier: after}, err
}

// earlierTurns gives the cards up to and including the turn at the cursor.
func (s *Server) earlierTurns(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return err
	}
	after, err := s.Runner.DB.TurnBack(run.ID, page.cursor, turnsShown)
	if err != nil {
		return err
	}
	changes, err := s.turnsAfter(run, after, turnsShown)
	if err != nil {
		return err
	}
	changes.Turns = slices.DeleteFunc(changes.Turns, func(turn models.Turn) bool { return turn.ID > page.cursor })
	return render(c, views.EarlierTurns(changes))
}

// runRegions are the live parts of a run's page.
func (s *Server) runRegions(id string, query url.Values) []region {
	var window turnWindow
	window.after, _ = strconv.ParseInt(query.Get("after"), 10, 64) // anything else shows the newest turns
	window.only, _ = strconv.ParseInt(query.Get("only"), 10, 64)
	ofRun := func(view func(*models.Run) (templ.Component, error)) func() (templ.Component, error) {
		return func() (templ.Component, error) {
			run, err := s.Runner.Run(id)
			if err != nil {
				return nil, err
			}
			return view(run)
		}
	}
	plain := func(view func(*models.Run) templ.Component) func() (templ.Component, error) {
		return ofRun(func(run *models.Run) (templ.Component, error) { return view(run), nil })
	}
	runChanged, turnChanged := feed.Topic{Kind: feed.Run, ID: id}, feed.Topic{Kind: feed.Turn, ID: id}
	return []region{
		{id: "head", on: []feed.Topic{runChanged}, ticks: true, view: plain(views.RunHead)},
		{id: "terminal-state", on: []feed.Topic{runChanged}, view: plain(views.TerminalState)},
		{id: "changes", on: []feed.Topic{runChanged, turnChanged}, view: ofRun(func(run *models.Run) (templ.Component, error) {
			changes, err := s.changes(run, window)
			return views.ChangeList(changes), err
		})},
	}
}
