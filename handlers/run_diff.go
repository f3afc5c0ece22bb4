package handlers

import (
	"net/url"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/views"
)

// spanOf adds up the turns that a request names.
func (s *Server) spanOf(c *fiber.Ctx) (span views.Span, err error) {
	since := c.Query("since")
	if span.SinceApproved = since == "approved"; !span.SinceApproved && since != "" {
		return span, models.Invalid.Errorf("bad_query", "Since can only be approved, not %q. Leave it out for the whole run.", since)
	}
	if span.Run, err = s.Runner.DB.Run(c.Params("run")); err != nil {
		return span, err
	}
	s.Review.Settle(s.ctx, span.Run)
	span.Span, err = s.Review.Span(s.ctx, span.Run.ID, span.SinceApproved)
	return span, err
}

func (s *Server) spanPage(c *fiber.Ctx) error {
	span, err := s.spanOf(c)
	if err != nil {
		return err
	}
	shell, err := s.shell(url.Values{})
	if err != nil {
		return err
	}
	return render(c, views.SpanPage(shell, span))
}

func (s *Server) moreSpanFiles(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	span, err := s.spanOf(c)
	if err != nil {
		return err
	}
	return render(c, views.SpanRows(span, int(min(page.cursor, int64(len(span.Files))))))
}

func (s *Server) spanFile(c *fiber.Ctx) (views.DiffFile, string, error) {
	span, err := s.spanOf(c)
	if err != nil {
		return views.DiffFile{}, "", err
	}
	file, err := span.File(c.Params("file"))
	if err != nil {
		return views.DiffFile{}, "", err
	}
	return span.DiffFile(file), span.Workspace, nil
}

func (s *Server) showSpan(c *fiber.Ctx) error {
	span, err := s.spanOf(c)
	if err != nil {
		return err
	}
	return c.JSON(span.Span)
}

func (s *Server) spanPatch(c *fiber.Ctx) error {
	span, err := s.spanOf(c)
	if err != nil {
		return err
	}
	var patch []byte
	if len(span.Files) > 0 {
		if patch, err = s.Review.PatchOf(s.ctx, span.Workspace, span.Files); err != nil {
			return err
		}
	}
	offerFile(c, "viewport-"+span.Run.ID+".patch", fiber.MIMETextPlainCharsetUTF8)
	return c.Send(patch)
}
