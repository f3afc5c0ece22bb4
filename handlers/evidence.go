package handlers

import (
	"encoding/json"
	"net/url"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/pins"
	"viewport/views"
)

// windowOf reads the place and the margins that a query names.
func windowOf(c *fiber.Ctx) (place pins.Place, margins pins.Margins, err error) {
	place.Selection, margins = c.Query("selection"), pins.Margins{Before: pins.DefaultMargin, After: pins.DefaultMargin}
	for name, field := range map[string]*int64{
		"eventId": &place.EventID, "toEventId": &place.ToEventID, "line": &place.Line, "toLine": &place.ToLine,
		"before": &margins.Before, "after": &margins.After,
	} {
		if *field, err = number(name, c.Query(name), *field); err != nil {
			break
		}
	}
	return place, margins, err
}

func (s *Server) runContext(c *fiber.Ctx) error {
	place, margins, err := windowOf(c)
	if err != nil {
		return err
	}
	window, err := s.Pins.Context(c.UserContext(), c.Params("run"), place, margins)
	if err != nil {
		return err
	}
	if window.ByLine {
		margins = pins.Margins{}
	}
	events, err := s.Pins.Events(c.UserContext(), window, margins)
	if err != nil {
		return err
	}
	encoded := make([]json.RawMessage, len(events))
	for i, e := range events {
		encoded[i] = e.AppendJSON(nil)
	}
	return c.JSON(struct {
		pins.Place
		FirstLine int64             `json:"firstLine"`
		LastLine  int64             `json:"lastLine"`
		Clipped   bool              `json:"clipped"`
		Text      string            `json:"text"`
		Events    []json.RawMessage `json:"events"`
	}{
		pins.Place{EventID: window.EventID, ToEventID: window.ToEventID, Line: window.Line, ToLine: window.ToLine},
		window.First(), window.Last(), window.Clipped, window.Text(), encoded,
	})
}

func (s *Server) evidencePage(c *fiber.Ctx) error {
	place, margins, err := windowOf(c)
	if err != nil {
		return err
	}
	return s.showPlace(c, c.Params("run"), place, margins)
}

func (s *Server) showPlace(c *fiber.Ctx, runID string, place pins.Place, margins pins.Margins) error {
	window, err := s.Pins.Context(c.UserContext(), runID, place, margins)
	if err != nil {
		return err
	}
	return s.showEvidence(c, views.Evidence{Context: window, Margins: margins})
}

func (s *Server) pinPage(c *fiber.Ctx) error {
	id, err := idOf(c, "pin")
	if err != nil {
		return err
	}
	return s.showPin(c, id)
}

func (s *Server) showPin(c *fiber.Ctx, id int64) error {
	_, margins, err := windowOf(c)
	if err != nil {
		return err
	}
	window, err := s.Pins.PinContext(c.UserContext(), id, margins)
	if err != nil {
		return err
	}
	return s.showEvidence(c, views.Evidence{Context: window, Margins: margins})
}

// showEvidence renders a window as a page, for the dialog, or over the window whose control asked for it.
func (s *Server) showEvidence(c *fiber.Ctx, shown views.Evidence) (err error) {
	shown.Origin = scheme(c) + "://" + host(c)
	if shown.Turn, err = s.Runner.DB.TurnAt(shown.Run.ID, shown.EventID); err == nil {
		shown.Command, err = s.Runner.DB.CommandAt(shown.Turn.ID, shown.At)
	}
	switch {
	case err != nil && !models.NotFound.Is(err):
		return err
	case c.Get("HX-Target") == "div#evidence-outcome":
		return render(c, views.Morph("evidence", views.EvidenceBody(shown)))
	case fromPage(c):
		return render(c, views.EvidenceBox(shown))
	}
	shell, err := s.shell(url.Values{})
	if err != nil {
		return err
	}
	return render(c, views.EvidencePage(shell, shown))
}

// idOf reads the number that the path gives for a thing.
func idOf(c *fiber.Ctx, thing string) (int64, error) {
	id, err := c.ParamsInt(thing)
	if err != nil {
		return 0, models.NotFound.Errorf("not_found", "There is no %s %s.", thing, c.Params(thing))
	}
	return int64(id), nil
}
