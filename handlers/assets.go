package handlers

import (
	"net/url"
	"path"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/static"
	"viewport/views"
)

func (s *Server) asset(c *fiber.Ctx) error {
	name := c.Params("*")
	data, err := static.Asset(name)
	if err != nil {
		return models.NotFound.Errorf("not_found", "There is no asset %s.", name)
	}
	if c.Query("v") == static.Version() {
		c.Set(fiber.HeaderCacheControl, "private, max-age=31536000, immutable")
	}
	return c.Type(path.Ext(name)).Send(data)
}

func (s *Server) helpPage(c *fiber.Ctx) error {
	name := c.Params("page")
	if name == "" {
		return c.Redirect("/help/README.md") // the pages link to one another by file name
	}
	html, err := static.Manual(name)
	if err != nil {
		return models.NotFound.Errorf("not_found", "The manual has no page %s.", name)
	}
	shell, err := s.shell(url.Values{})
	if err != nil {
		return err
	}
	return render(c, views.HelpPage(shell, html))
}
