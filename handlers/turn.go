package handlers

import (
	"fmt"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
)

type turnList struct {
	Turns      []models.Turn   `json:"turns"`
	Between    []models.Turn   `json:"between"`
	NextCursor models.Optional `json:"nextCursor"`
}

func (s *Server) listTurns(c *fiber.Ctx) error {
	run, page, err := s.runPaging(c)
	if err != nil {
		return err
	}
	s.Review.Settle(s.ctx, run)
	turns, err := s.Runner.DB.Turns(run.ID, page.cursor, page.limit+1)
	if err != nil {
		return err
	}
	list := turnList{Turns: []models.Turn{}, Between: []models.Turn{}}
	turns, list.NextCursor = cutPage(turns, page.limit, func(turn models.Turn) int64 { return turn.ID })
	for _, turn := range turns {
		if turn.Origin == models.Between {
			list.Between = append(list.Between, turn)
		} else {
			list.Turns = append(list.Turns, turn)
		}
	}
	return c.JSON(list)
}

func (s *Server) cutTurn(c *fiber.Ctx) error {
	turn, err := s.Review.Cut(s.ctx, c.Params("run"))
	if err != nil {
		return err
	}
	return respond(c, fiber.StatusCreated, turn)
}

// turnID reads the turn that the path names.
func turnID(c *fiber.Ctx) (int64, error) {
	id, err := c.ParamsInt("turn")
	if err != nil {
		return 0, models.NotFound.Errorf("not_found", "There is no turn %s.", c.Params("turn"))
	}
	return int64(id), nil
}

func (s *Server) turnOf(c *fiber.Ctx) (*models.Turn, error) {
	id, err := turnID(c)
	if err != nil {
		return nil, err
	}
	return s.Runner.DB.Turn(id)
}

func (s *Server) showTurn(c *fiber.Ctx) error {
	turn, err := s.turnOf(c)
	if err != nil {
		return err
	}
	s.Review.CheckDisk(*turn)
	return s.sendTurn(c, turn)
}

func (s *Server) turnPatch(c *fiber.Ctx) error {
	turn, err := s.turnOf(c)
	if err != nil {
		return err
	}
	patch, err := s.Review.Patch(s.ctx, turn)
	if err != nil {
		return err
	}
	offerFile(c, fmt.Sprintf("viewport-%s-turn-%d.patch", turn.RunID, turn.Number), fiber.MIMETextPlainCharsetUTF8)
	return c.Send(patch)
}
