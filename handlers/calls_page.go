package handlers

import (
	"crypto/rand"
	"errors"
	"net/url"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/usage"
	"viewport/views"
)

const turnsOfCalls = 10

// callsPulse is all that the stream carries of a run's calls. The page fetches them when it changes, and only while they are in view.
func callsPulse(run string) region {
	on := []feed.Topic{{Kind: usage.Changed, ID: run}, {Kind: feed.Run, ID: run}, {Kind: usage.Priced}}
	return region{id: "calls-pulse", on: on, view: func() (templ.Component, error) { return views.CallsPulse(run, rand.Text()), nil }}
}

func (s *Server) ledgerOf(c *fiber.Ctx) (*models.Run, *usage.Ledger, error) {
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return nil, nil, err
	}
	s.Usage.Settle(run)
	ledger, err := s.Usage.Ledger(run)
	return run, ledger, err
}

func (s *Server) callsPage(c *fiber.Ctx) error {
	calls, err := s.callsOf(c)
	if fromPage(c) && models.NotFound.Is(err) {
		return render(c, views.Gone())
	} else if err != nil {
		return err
	}
	if fromPage(c) {
		return render(c, views.CallList(calls))
	}
	shell, err := s.shell(url.Values{"page": {"calls"}, "of": {calls.Run.ID}})
	if err != nil {
		return err
	}
	return render(c, views.CallsPage(shell, calls))
}

// callsOf loads the newest turns, or those from ?turn= back. With ?from= it loads that turn alone, from that call on.
func (s *Server) callsOf(c *fiber.Ctx) (calls views.Calls, err error) {
	if calls.Run, calls.Ledger, err = s.ledgerOf(c); err != nil {
		return calls, err
	}
	last, lastErr := s.Runner.DB.LastTurnNumber(calls.Run.ID)
	newest, turnErr := number("turn", c.Query("turn"), int64(last))
	from, fromErr := number("from", c.Query("from"), -1)
	if calls.Usage, err = calls.Ledger.Run(); errors.Join(err, lastErr, turnErr, fromErr) != nil {
		return calls, errors.Join(err, lastErr, turnErr, fromErr)
	}
	calls.Turn, calls.From = c.Query("turn"), c.Query("from")
	// The stretch moves in steps, so that a call that is being read does not slide out of it at once.
	offset := func(count int) int { return max(0, count-views.CallStep-1) / views.CallStep * views.CallStep }
	oldest := max(0, min(int(newest), last)-turnsOfCalls+1)
	if from >= 0 {
		oldest, offset = int(newest), func(count int) int { return min(int(from), count) }
	} else if oldest > 1 {
		calls.Earlier = oldest - 1
	} else {
		oldest = 0
	}
	for n := min(int(newest), last); n >= oldest; n-- {
		turn, err := calls.Ledger.Calls(n, offset, 2*views.CallStep)
		if err != nil {
			return calls, err
		}
		if turn.Exists() {
			calls.Turns = append(calls.Turns, turn)
		}
	}
	return calls, nil
}

func (s *Server) toolUseDetail(c *fiber.Ctx) error {
	id, err := number("call", c.Params("call"), 0)
	if err != nil {
		return err
	}
	use, err := s.Runner.DB.ToolUse(c.Params("run"), id)
	if err != nil {
		return err
	}
	return render(c, views.ToolUseDetail(use))
}
