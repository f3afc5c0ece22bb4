package handlers

import (
	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/runner/config"
	"viewport/runner/retention"
	"viewport/views"
)

func (s *Server) retentionSection() (templ.Component, error) {
	use, err := s.Retention.DiskUse()
	limits, unreadable := s.Retention.Limits()
	return views.Retention(limits, use, unreadable), err
}

func (s *Server) showRetention(c *fiber.Ctx) error {
	limits, err := s.Retention.Limits()
	if err != nil {
		return err
	}
	use, err := s.Retention.DiskUse()
	if err != nil {
		return err
	}
	return respond(c, fiber.StatusOK, struct {
		config.Retention
		DiskUse retention.DiskUse `json:"diskUse"`
	}{limits, use})
}

func (s *Server) setRetention(c *fiber.Ctx) error {
	limits, err := bind[config.Retention](c)
	if err == nil {
		err = s.Retention.Set(s.ctx, limits)
	}
	if err != nil {
		return err
	}
	return s.showRetention(c)
}
