package handlers

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/ptc"
	"viewport/views"
)

// reporter stands for a PtcRunner run as a caller. It has a run's rights, and is no run's id.
const reporter = "of PtcRunner"

// isReport reports whether a request is a live report with a token for those. Anywhere else such a token is simply wrong.
func (g *guard) isReport(c *fiber.Ctx, token string) bool {
	return c.Method() == fiber.MethodPost && strings.HasPrefix(c.Path(), reportPath) && ptc.MayReport(g.runner, token)
}

func (s *Server) reportLive(c *fiber.Ctx) error {
	body, err := readBody(c)
	if err == nil {
		err = s.Ptc.Live.Report(c.Params("id"), body)
	}
	if err != nil {
		return err
	}
	return c.JSON(struct {
		Status string `json:"status"`
	}{"ok"})
}

func (s *Server) listLive(c *fiber.Ctx) error {
	return c.JSON(struct {
		Runs []*ptc.Frame `json:"runs"`
	}{s.Ptc.Live.Runs()})
}

// streamLive sends each run's newest frame, oldest run first, and then each new one. A slow reader skips frames.
func (s *Server) streamLive(c *fiber.Ctx) error {
	return s.streamEvents(c, func(ctx context.Context, w io.Writer) error {
		changes := s.Runner.Feed.Listen(feed.Topic{Kind: ptc.Reported})
		defer changes.Close()
		var sent []*ptc.Frame
		for {
			changes.Take()
			frames := s.Ptc.Live.Runs()
			var messages []byte
			for _, frame := range slices.Backward(frames) {
				if !slices.Contains(sent, frame) {
					messages = appendMessage(messages, "", frame.JSON())
				}
			}
			if _, err := w.Write(messages); err != nil {
				return err
			}
			sent = frames
			select {
			case <-changes.C:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
}

func (s *Server) liveRuns() (templ.Component, error) {
	var cards []views.LiveCard
	for _, frame := range s.Ptc.Live.Runs() {
		_, err := s.Runner.DB.Trace(frame.RunID)
		if err != nil && !models.NotFound.Is(err) {
			return nil, err
		}
		cards = append(cards, views.LiveCard{Frame: frame, Traced: err == nil})
	}
	return views.LiveRuns(cards, s.Runner.URL), nil
}

func (s *Server) launchPtc(c *fiber.Ctx) error {
	request, err := bind[struct {
		Project, Mission, Expression string
		Input                        json.RawMessage `form:"-"`
		Typed                        string          `json:"-" form:"typed"`
	}](c)
	if err != nil {
		return err
	}
	run, err := s.Ptc.Start(s.ctx, ptc.Launch{
		Project: request.Project, Mission: request.Mission, Expression: request.Expression, Input: append(request.Input, request.Typed...),
	})
	if err != nil {
		return err
	}
	if fromPage(c) {
		return render(c, views.Launched(run))
	}
	return c.Status(fiber.StatusCreated).JSON(run)
}
