package handlers

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/runner/alert"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/views"
)

func (s *Server) alertRegions(query url.Values) []region {
	if query.Get("page") != "settings" {
		return nil
	}
	return []region{{id: "alerts", on: []feed.Topic{{Kind: alert.Changed}}, view: func() (templ.Component, error) {
		return views.AlertSettings(s.Alerts.State()), nil
	}}}
}

func (s *Server) showAlerts(c *fiber.Ctx) error { return c.JSON(s.Alerts.State()) }

func (s *Server) saveAlerts(c *fiber.Ctx) error {
	settings, err := bind[config.Alerts](c)
	if err != nil {
		return err
	}
	if fromPage(c) {
		// The page's switches say what is on, and the settings what is off.
		settings.NoDesktop, settings.NoTurns, settings.NoEnds = c.FormValue("desktop") == "", c.FormValue("turns") == "", c.FormValue("ends") == ""
	}
	if err := s.Alerts.Save(settings); err != nil {
		return err
	}
	if c.FormValue("test") != "" {
		return s.testAlerts(c)
	}
	if fromPage(c) {
		return render(c, views.AlertsSaved())
	}
	return s.showAlerts(c)
}

func (s *Server) testAlerts(c *fiber.Ctx) error {
	if err := s.Alerts.Test(); err != nil {
		return err
	}
	return respond(c, fiber.StatusOK, s.Alerts.State())
}
