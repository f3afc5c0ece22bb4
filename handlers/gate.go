package handlers

import (
	"slices"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/gate"
	"viewport/runner/review"
	"viewport/views"
)

// withGate lets the cards in a view show how they stand at the commit gate.
func (s *Server) withGate(view templ.Component) templ.Component { return views.WithGate(s.Gate, view) }

// sendTurn answers with a turn, and how it stands at the commit gate.
func (s *Server) sendTurn(c *fiber.Ctx, turn *models.Turn) error {
	standing, err := s.Gate.Of(turn)
	if err != nil {
		return err
	}
	return c.JSON(struct {
		*models.Turn
		Gate *gate.Standing `json:"gate"`
	}{turn, standing})
}

func (s *Server) turnOfTask(c *fiber.Ctx, verdict review.Verdict) (int64, error) {
	return s.Gate.TurnOfTask(c.Params("task"), verdict.Digest)
}

// covered gives the turn that the path names, and the files that approving it covers beyond its own.
func (s *Server) covered(c *fiber.Ctx) (*models.Turn, []models.TurnFile, error) {
	turn, err := s.turnOf(c)
	if err != nil {
		return nil, nil, err
	}
	standing, err := s.Gate.Of(turn)
	if standing == nil {
		return turn, nil, err
	}
	return turn, standing.Beyond, nil
}

func (s *Server) moreCoveredFiles(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	turn, files, err := s.covered(c)
	if err != nil {
		return err
	}
	return render(c, views.CoveredRows(turn, files, int(min(page.cursor, int64(len(files))))))
}

func (s *Server) coveredFile(c *fiber.Ctx) (views.DiffFile, string, error) {
	turn, files, err := s.covered(c)
	if err != nil {
		return views.DiffFile{}, "", err
	}
	i := slices.IndexFunc(files, func(file models.TurnFile) bool { return file.Key == c.Params("file") })
	if i < 0 {
		return views.DiffFile{}, "", models.NotFound.Errorf("not_found", "Approving this turn no longer covers this file. Load the page again.")
	}
	return views.CoveredFile(turn, &files[i]), turn.Workspace, nil
}
