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

// changeQuery fixes the window of a page that is being loaded, in the form that its stream is asked for.
func (s *Server) changeQuery(run string, onlyTurn int64) (url.Values, error) {
	after, err := s.Runner.DB.TurnBack(run, 0, turnsShown)
	return url.Values{"run": {run}, "after": {fmt.Sprint(after)}, "only": {fmt.Sprint(onlyTurn)}}, err
}

func (s *Server) changeRegions(id string, query url.Values) []region {
	var window turnWindow
	window.after, _ = strconv.ParseInt(query.Get("after"), 10, 64) // anything else shows the newest turns
	window.only, _ = strconv.ParseInt(query.Get("only"), 10, 64)
	return append([]region{{
		id: "changes", on: []feed.Topic{{Kind: feed.Run, ID: id}, {Kind: feed.Turn, ID: id}},
		ticks: true, // and files change on disk unannounced
		view: s.ofRun(id, func(run *models.Run) (templ.Component, error) {
			changes, err := s.changes(run, window)
			return s.withGate(views.ChangeList(changes)), err
		}),
	}}, s.worktreeRegions(id)...)
}

func (s *Server) changes(run *models.Run, window turnWindow) (views.Changes, error) {
	if window.only != 0 {
		turns, err := s.Runner.DB.Turns(run.ID, window.only-1, 1)
		if err != nil {
			return views.Changes{}, err
		}
		cards, err := s.cards(run, turns...)
		return views.Changes{Run: run, Cards: cards, Alone: true}, err
	}
	floor, err := s.Runner.DB.TurnBack(run.ID, 0, maxTurnsShown)
	if err != nil {
		return views.Changes{}, err
	}
	return s.turnsAfter(run, max(window.after, floor), maxTurnsShown)
}

func (s *Server) turnsAfter(run *models.Run, after int64, limit int) (views.Changes, error) {
	turns, err := s.Runner.DB.Turns(run.ID, after, limit)
	if err != nil {
		return views.Changes{}, err
	}
	slices.Reverse(turns)
	cards, err := s.cards(run, turns...)
	return views.Changes{Run: run, Cards: cards, Earlier: after}, err
}

// cards adds to a run's turns what their cards show beside them. The first have first call on the look at the disk.
func (s *Server) cards(run *models.Run, turns ...models.Turn) ([]views.Card, error) {
	s.Review.CheckDisk(turns...)
	verdicts, err := s.Runner.DB.Verdicts(turns)
	cards := make([]views.Card, len(turns))
	for i := range turns {
		cards[i] = views.Card{Run: run, Turn: &turns[i], Verdict: verdicts[turns[i].ID]}
	}
	return cards, err
}

// earlierTurns gives the cards up to and including the turn at the cursor.
func (s *Server) earlierTurns(c *fiber.Ctx) error {
	run, page, err := s.runPaging(c)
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
	changes.Cards = slices.DeleteFunc(changes.Cards, func(card views.Card) bool { return card.Turn.ID > page.cursor })
	return render(c, s.withGate(views.EarlierTurns(changes)))
}
