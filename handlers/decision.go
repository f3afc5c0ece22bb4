package handlers

import (
	"context"
	"errors"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/views"
)

// onTurn makes the handler of a decision. It answers with the turn as it then stands, even where the state of
// that turn was why it was refused, so that a card which no stream keeps live is right as well.
func onTurn[T any](s *Server, decide decider[T]) fiber.Handler {
	return onFoundTurn(s, func(c *fiber.Ctx, _ T) (int64, error) { return turnID(c) }, decide)
}

type decider[T any] func(context.Context, int64, T, models.Device) (*models.Turn, error)

func onFoundTurn[T any](s *Server, find func(*fiber.Ctx, T) (int64, error), decide decider[T]) fiber.Handler {
	return func(c *fiber.Ctx) error {
		request, err := bind[T](c)
		if err != nil {
			return err
		}
		id, err := find(c, request)
		if err != nil {
			return err
		}
		turn, err := decide(s.ctx, id, request, deviceOf(c))
		var refusal *models.Error
		if models.Conflict.Is(err) && errors.As(err, &refusal) {
			c.Status(fiber.StatusConflict)
			turn, err = s.Runner.DB.Turn(id)
		}
		if err != nil {
			return err
		}
		return s.answerWithTurn(c, turn, refusal)
	}
}

func (s *Server) answerWithTurn(c *fiber.Ctx, turn *models.Turn, refusal *models.Error) error {
	s.Gate.Settle(turn.RunID)
	run, err := s.Runner.DB.Run(turn.RunID)
	if err != nil {
		return err
	}
	cards, err := s.cards(run, *turn)
	switch {
	case err != nil:
		return err
	case fromPage(c):
		return render(c, s.withGate(views.CardUpdate(cards[0], refusal)))
	case refusal == nil:
		return s.sendTurn(c, cards[0].Turn)
	}
	return c.JSON(struct {
		models.Error
		Turn *models.Turn `json:"turn"`
	}{*refusal, cards[0].Turn})
}

func (s *Server) reopen(_ context.Context, turnID int64, _ struct{}, by models.Device) (*models.Turn, error) {
	return s.Review.Reopen(turnID, by)
}

func (s *Server) listDecisions(c *fiber.Ctx) error {
	run, page, err := s.runPaging(c)
	if err != nil {
		return err
	}
	var list struct {
		Decisions  []models.Decision `json:"decisions"`
		NextCursor models.Optional   `json:"nextCursor"`
	}
	if list.Decisions, err = s.Runner.DB.Decisions(run.ID, page.cursor, page.limit+1); err != nil {
		return err
	}
	list.Decisions, list.NextCursor = cutPage(list.Decisions, page.limit, func(d models.Decision) int64 { return d.ID })
	return c.JSON(list)
}
