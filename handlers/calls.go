package handlers

import (
	"strconv"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/usage"
)

const (
	// A cursor is a turn's number times turnSpan, plus the place of a call in that turn.
	turnSpan = 1 << 32
	// A page of calls ends early once their texts come to this much.
	maxCallText = 8 << 20
)

type callList struct {
	Turns      []turnCalls     `json:"turns"`
	NextCursor models.Optional `json:"nextCursor"`
}

type turnCalls struct {
	Number     int               `json:"number"`
	ID         *int64            `json:"id"`
	Prompt     string            `json:"prompt"`
	Usage      usage.Statement   `json:"usage"`
	ToolCalls  []*models.ToolUse `json:"toolCalls"`
	ModelCalls []pricedCall      `json:"modelCalls"`
}

type pricedCall struct {
	models.ModelCall
	CostSource models.Optional `json:"costSource"`
}

// listCalls pages by calls, so a long turn goes on in the next page. A turn with none counts as one.
func (s *Server) listCalls(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	run, ledger, err := s.ledgerOf(c)
	if err != nil {
		return err
	}
	last, err := s.Runner.DB.LastTurnNumber(run.ID)
	list, text := callList{Turns: []turnCalls{}}, 0
	for err == nil && page.cursor/turnSpan <= int64(last) {
		if page.limit <= 0 || text >= maxCallText {
			list.NextCursor = models.Optional(strconv.FormatInt(page.cursor, 10))
			break
		}
		var turn usage.TurnCalls
		if turn, err = ledger.Calls(int(page.cursor/turnSpan), func(int) int { return int(page.cursor % turnSpan) }, page.limit); err != nil {
			break
		}
		var listed turnCalls
		listed, err = s.listTurnCalls(ledger, turn, &text)
		taken := len(listed.ToolCalls) + len(listed.ModelCalls)
		if page.cursor += int64(taken); turn.Offset+taken >= turn.Count {
			page.cursor = int64(turn.Number+1) * turnSpan
		}
		if turn.Exists() {
			list.Turns, page.limit = append(list.Turns, listed), page.limit-max(1, taken)
		}
	}
	if err != nil {
		return err
	}
	return c.JSON(list)
}

func (s *Server) listTurnCalls(ledger *usage.Ledger, turn usage.TurnCalls, text *int) (turnCalls, error) {
	listed := turnCalls{Number: turn.Number, Usage: turn.Usage, ToolCalls: []*models.ToolUse{}, ModelCalls: []pricedCall{}}
	if turn.Turn != nil {
		listed.ID, listed.Prompt = &turn.Turn.ID, turn.Turn.Prompt
	}
	for _, call := range turn.Calls {
		if *text >= maxCallText {
			break
		}
		if call.Model != nil {
			priced := pricedCall{ModelCall: *call.Model}
			priced.Cost, priced.CostSource = ledger.Cost(call.Model)
			listed.ModelCalls = append(listed.ModelCalls, priced)
			continue
		}
		use, err := s.Runner.DB.ToolUse(call.Tool.RunID, call.Tool.ID)
		if err != nil {
			return listed, err
		}
		listed.ToolCalls, *text = append(listed.ToolCalls, use), *text+len(use.Input)+len(use.Result)
	}
	return listed, nil
}
