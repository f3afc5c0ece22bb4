package handlers

import (
	"github.com/gofiber/fiber/v2"

	"viewport/views"
)

// moreFiles gives the next rows of a card with many files.
func (s *Server) moreFiles(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	turn, err := s.turnOf(c)
	if err != nil {
		return err
	}
	return render(c, views.FileRows(turn, int(min(page.cursor, int64(len(turn.Files))))))
}

func (s *Server) fileDiff(c *fiber.Ctx) error {
	id, err := turnID(c)
	if err != nil {
		return err
	}
	turn, file, err := s.Runner.DB.TurnFile(id, c.Params("file"))
	if err != nil {
		return err
	}
	hunks, err := s.Review.Hunks(s.ctx, turn, file)
	if err != nil {
		return err
	}
	return render(c, views.FileDiff(file, hunks))
}
