package handlers

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/url"

	"github.com/a-h/templ"

	"viewport/runner/feed"
	"viewport/views"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/diffviewer"
)

func (s *Server) followSession(c *fiber.Ctx) error {
	session, err := bind[runner.Session](c)
	if err != nil {
		return err
	}
	run, err := s.Runner.Follow(s.ctx, session)
	if err != nil {
		return err
	}
	return c.JSON(run)
}

func (s *Server) showSidecars(c *fiber.Ctx) error {
	state, err := s.DiffViewer.State()
	if err != nil {
		return err
	}
	return c.JSON(state)
}

func (s *Server) changeWorkspaces(change func(*diffviewer.Protocol, string) error) fiber.Handler {
	return func(c *fiber.Ctx) error {
		request, err := bind[struct {
			Path string `json:"path" form:"path"`
		}](c)
		if err != nil {
			return err
		}
		return acknowledge(c, fiber.StatusOK, change(s.DiffViewer, cmp.Or(request.Path, c.Query("path"))))
	}
}

// reportEdit drops what comes from inside a run, whose own snapshots show it.
func (s *Server) reportEdit(c *fiber.Ctx) error {
	if callerOf(c).runID != "" {
		return nil
	}
	edit, err := bind[models.ReportedEdit](c)
	if err != nil {
		return err
	}
	return s.DiffViewer.Event(edit)
}

type sessionRequest struct {
	SessionID string `json:"sessionId"`
	Text      string `json:"text"`
}

func (s *Server) reportTurnEnd(c *fiber.Ctx) error {
	request, err := bind[sessionRequest](c)
	if err != nil || callerOf(c).runID != "" {
		return err
	}
	return s.DiffViewer.EndTurn(s.ctx, request.SessionID)
}

func (s *Server) steerSession(c *fiber.Ctx) error {
	request, err := bind[sessionRequest](c)
	if err != nil {
		return err
	}
	steer, err := s.DiffViewer.Steer(s.ctx, request.SessionID, request.Text, deviceOf(c))
	if err != nil {
		return err
	}
	return c.JSON(steer)
}

func (s *Server) streamTurns(c *fiber.Ctx) error {
	turns, err := s.DiffViewer.NewStream(c.QueryBool("pending"))
	if err != nil {
		return err
	}
	return s.streamEvents(c, func(ctx context.Context, w io.Writer) error {
		return turns.Send(ctx, func(name string, data any) error {
			encoded, err := json.Marshal(data)
			if err == nil {
				_, err = w.Write(appendMessage(nil, name, encoded))
			}
			return err
		})
	})
}

func (s *Server) connectRegions(query url.Values) []region {
	if query.Get("page") != "settings" {
		return nil
	}
	return []region{{id: "workspaces", on: []feed.Topic{{Kind: diffviewer.Changed}}, view: func() (templ.Component, error) {
		state, err := s.DiffViewer.State()
		return views.WorkspaceSettings(state), err
	}}}
}
