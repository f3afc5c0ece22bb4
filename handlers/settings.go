package handlers

import (
	"net/url"

	"github.com/gofiber/fiber/v2"

	"viewport/views"
)

func (s *Server) settingsPage(c *fiber.Ctx) error {
	shell, err := s.shell(url.Values{"page": {"settings"}})
	if err != nil {
		return err
	}
	return render(c, views.SettingsPage(shell))
}
