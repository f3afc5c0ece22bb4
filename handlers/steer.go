package handlers

import "github.com/gofiber/fiber/v2"

func (s *Server) steerRegions(string) []region { return nil }

func (s *Server) submitText(c *fiber.Ctx) error {
	request, err := bind[struct {
		Text string `json:"text" form:"text"`
	}](c)
	if err == nil {
		err = s.Runner.Submit(s.ctx, c.Params("run"), request.Text)
	}
	return acknowledge(c, fiber.StatusOK, err)
}
