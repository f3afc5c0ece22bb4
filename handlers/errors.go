package handlers

import (
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/views"
)

// showError is the one place where an error becomes a response: JSON, a notice in a page, or a page.
func showError(c *fiber.Ctx, err error) error {
	status, shown := describe(c, err)
	c.Status(status)
	c.Response().Header.Del(fiber.HeaderContentDisposition)
	switch {
	case fromPage(c):
		return render(c, views.Problem(shown.Message))
	case !wantsPage(c):
		return c.JSON(shown)
	}
	return render(c, views.ErrorPage(http.StatusText(status), shown.Message))
}

// wantsPage reports whether a browser is loading a whole page.
func wantsPage(c *fiber.Ctx) bool {
	return !isAPI(c) && strings.Contains(c.Get(fiber.HeaderAccept), fiber.MIMETextHTML)
}

func describe(c *fiber.Ctx, err error) (status int, shown *models.Error) {
	if known, ok := errors.AsType[*models.Error](err); ok {
		return map[models.ErrorKind]int{
			models.Invalid: 400, models.Unauthenticated: 401, models.Forbidden: 403, models.NotFound: 404, models.Conflict: 409,
			models.TooLarge: 413, models.Misdirected: 421, models.TooMany: 429, models.Unavailable: 503,
		}[known.Kind], known
	}
	if refusal, ok := errors.AsType[*fiber.Error](err); ok {
		code := strings.ReplaceAll(strings.ToLower(http.StatusText(refusal.Code)), " ", "_")
		return refusal.Code, &models.Error{Code: code, Message: refusal.Message + "."}
	}
	slog.Error("request failed", "method", c.Method(), "path", c.Path(), "error", err)
	return fiber.StatusInternalServerError, &models.Error{
		Code: "internal", Message: "Viewport failed to do this. The cause is in its log: server.log in the data folder.",
	}
}
