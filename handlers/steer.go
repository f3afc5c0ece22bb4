package handlers

import (
	"math"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/review"
	"viewport/views"
)

const steersShown = 20

func steerID(steer models.Steer) int64 { return steer.ID }

func (s *Server) steerRegions(id string) []region {
	changed := []feed.Topic{{Kind: review.SteerChanged, ID: id}, {Kind: feed.Run, ID: id}}
	return []region{
		{id: "steer-modes", view: s.ofRun(id, func(run *models.Run) (templ.Component, error) {
			return views.SteerModes(review.SteerModes(run)), nil
		})},
		{id: "steers", on: changed, view: s.ofRun(id, func(run *models.Run) (templ.Component, error) {
			steers, err := s.Runner.DB.OutstandingSteers(id, steersShown+1)
			steers, more := cutPage(steers, steersShown, steerID)
			return views.OutstandingSteers(run, steers, more != ""), err
		})},
		{id: "receipt", on: changed[:1], view: func() (templ.Component, error) {
			steer, err := s.Runner.DB.LastSentSteer(id)
			if models.NotFound.Is(err) {
				return templ.NopComponent, nil
			}
			return views.SteerReceipt(steer), err
		}},
	}
}

func (s *Server) steerHistory(c *fiber.Ctx) error {
	before, err := number("cursor", c.Query("cursor"), math.MaxInt64)
	if err != nil {
		return err
	}
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return err
	}
	steers, err := s.Runner.DB.SteersBefore(run.ID, before, steersShown+1)
	if err != nil {
		return err
	}
	steers, older := cutPage(steers, steersShown, steerID)
	return render(c, views.SteerHistory(run, steers, string(older)))
}

func (s *Server) listSteers(c *fiber.Ctx) error {
	run, page, err := s.runPaging(c)
	if err != nil {
		return err
	}
	s.Review.Settle(s.ctx, run)
	steers, err := s.Runner.DB.Steers(run.ID, page.cursor, page.limit+1)
	if err != nil {
		return err
	}
	steers, next := cutPage(steers, page.limit, steerID)
	return c.JSON(struct {
		Steers     []models.Steer  `json:"steers"`
		NextCursor models.Optional `json:"nextCursor"`
	}{steers, next})
}

func (s *Server) addSteer(c *fiber.Ctx) error {
	request, err := bind[struct {
		Text string           `json:"text" form:"text"`
		Mode models.SteerMode `json:"mode" form:"mode"`
	}](c)
	if err != nil {
		return err
	}
	steer, err := s.Review.Steer(s.ctx, c.Params("run"), request.Text, request.Mode, deviceOf(c))
	if err != nil {
		return err
	}
	return respond(c, fiber.StatusCreated, steer)
}

func (s *Server) cancelSteer(c *fiber.Ctx) error {
	id, err := number("steer", c.Params("steer"), 0)
	if err != nil {
		return err
	}
	steer, err := s.Review.CancelSteer(s.ctx, id, deviceOf(c))
	if err != nil {
		return err
	}
	return respond(c, fiber.StatusOK, steer)
}

func (s *Server) resendSteer(c *fiber.Ctx) error {
	id, err := number("steer", c.Params("steer"), 0)
	if err != nil {
		return err
	}
	steer, err := s.Review.ResendSteer(s.ctx, id, deviceOf(c))
	if err != nil {
		return err
	}
	return respond(c, fiber.StatusCreated, steer)
}
