package handlers

import (
	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/pins"
	"viewport/views"
)

const pinsShown = 50

func (s *Server) listPins(c *fiber.Ctx) error {
	run, page, err := s.runPaging(c)
	if err != nil {
		return err
	}
	list, err := s.Runner.DB.Pins(run.ID, page.cursor, page.limit+1)
	if err != nil {
		return err
	}
	list, next := cutPage(list, page.limit, func(pin models.Pin) int64 { return pin.ID })
	return c.JSON(struct {
		Pins       []models.Pin    `json:"pins"`
		NextCursor models.Optional `json:"nextCursor"`
	}{list, next})
}

func (s *Server) pinList(runID string, before int64) (templ.Component, error) {
	list, err := s.Runner.DB.PinsBefore(runID, before, pinsShown+1)
	list, earlier := cutPage(list, pinsShown, func(pin models.Pin) int64 { return pin.ID })
	return views.PinList(list, earlier), err
}

func (s *Server) earlierPins(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	list, err := s.pinList(c.Params("run"), page.cursor)
	if err != nil {
		return err
	}
	return render(c, list)
}

func (s *Server) addPin(c *fiber.Ctx) error {
	request, err := bind[pins.Request](c)
	if err != nil {
		return err
	}
	pin, err := s.Pins.Add(s.ctx, c.Params("run"), request, deviceOf(c))
	if err != nil {
		return err
	}
	return respondInPin(s, c, pin.ID, fiber.StatusCreated, pin)
}

// respondInPin answers a change to a pin. The operator's page gets the pin's window as it now stands.
func respondInPin[T any](s *Server, c *fiber.Ctx, pinID int64, status int, result T) error {
	if fromPage(c) && callerOf(c).runID == "" {
		return s.showPin(c, pinID)
	}
	return respond(c, status, result)
}

func (s *Server) notePin(c *fiber.Ctx) error {
	id, err := idOf(c, "pin")
	if err != nil {
		return err
	}
	request, err := bind[struct {
		Note *string `json:"note" form:"note"`
	}](c)
	if err != nil {
		return err
	}
	if request.Note == nil {
		return models.Invalid.Errorf("bad_body", `The body needs the field "note". An empty one removes the note.`)
	}
	pin, err := s.Pins.SetNote(id, *request.Note)
	if err != nil {
		return err
	}
	return respondInPin(s, c, id, fiber.StatusOK, pin)
}

func (s *Server) removePin(c *fiber.Ctx) error {
	id, err := idOf(c, "pin")
	if err != nil {
		return err
	}
	place, margins, err := windowOf(c)
	if err != nil {
		return err
	}
	pin, err := s.Pins.Remove(id)
	if err != nil || !fromPage(c) {
		return acknowledge(c, fiber.StatusOK, err)
	}
	return s.showPlace(c, pin.RunID, place, margins)
}
