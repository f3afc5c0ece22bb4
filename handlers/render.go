package handlers

import (
	"mime"
	"strings"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"
)

// fromPage reports whether htmx made the request.
func fromPage(c *fiber.Ctx) bool { return c.Get("HX-Request") == "true" }

func isAPI(c *fiber.Ctx) bool { return strings.HasPrefix(c.Path(), "/api/") }

func render(c *fiber.Ctx, view templ.Component) error {
	c.Type("html", "utf-8")
	c.Response().ResetBody()
	return view.Render(c.UserContext(), c)
}

// respond answers an action. A page gets an empty body, which clears its last error; the change itself arrives on its stream.
func respond[T any](c *fiber.Ctx, status int, result T) error {
	if fromPage(c) {
		return render(c, templ.NopComponent)
	}
	return c.Status(status).JSON(result)
}

// acknowledge answers an action that has no result.
func acknowledge(c *fiber.Ctx, status int, err error) error {
	if err != nil {
		return err
	}
	return respond(c, status, struct {
		OK bool `json:"ok"`
	}{true})
}

// navigate sends the page that made the request elsewhere, once it has succeeded.
func navigate(c *fiber.Ctx, path string) {
	if fromPage(c) {
		c.Set("HX-Redirect", path)
	}
}

// offerFile names a response for saving. A browser shows it instead, unless the query has download=1.
func offerFile(c *fiber.Ctx, name, contentType string) {
	disposition := "inline"
	if c.QueryBool("download") {
		disposition = "attachment"
	}
	c.Set(fiber.HeaderContentType, contentType)
	c.Set(fiber.HeaderContentDisposition, mime.FormatMediaType(disposition, map[string]string{"filename": name}))
}
