package handlers

import (
	"net/url"

	"github.com/gofiber/fiber/v2"

	"viewport/runner/config"
	"viewport/views"
)

func (s *Server) settingsPage(c *fiber.Ctx) error {
	shell, err := s.shell(url.Values{"page": {"settings"}})
	if err != nil {
		return err
	}
	return render(c, views.SettingsPage(shell))
}

func (s *Server) showGeneral(c *fiber.Ctx) error {
	general, err := s.Launcher.General()
	if err != nil {
		return err
	}
	return c.JSON(general)
}

func (s *Server) changeGeneral(c *fiber.Ctx) error {
	general, err := bind[config.General](c)
	if err == nil {
		general, err = s.Launcher.ChangeGeneral(general)
	}
	if err != nil {
		return err
	}
	if fromPage(c) {
		return render(c, views.GeneralSaved())
	}
	return c.JSON(general)
}
