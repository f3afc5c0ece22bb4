package handlers

import (
	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/views"
)

func (s *Server) worktreeRegions(id string) []region {
	if run, err := s.Runner.DB.Run(id); err != nil || run.Worktree == nil {
		return nil
	}
	return []region{{
		id: "worktree", on: []feed.Topic{{Kind: feed.Run, ID: id}}, ticks: true,
		view: s.ofRun(id, func(run *models.Run) (templ.Component, error) {
			state, err := s.Runner.Worktree(s.ctx, run)
			return views.WorktreePanel(run, state, err), nil
		}),
	}}
}

func (s *Server) showWorktree(c *fiber.Ctx) error {
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return err
	}
	state, err := s.Runner.Worktree(s.ctx, run)
	if err != nil {
		return err
	}
	return c.JSON(state)
}

func (s *Server) worktreeReady(c *fiber.Ctx) error {
	return acknowledge(c, fiber.StatusOK, s.Review.EndSetup(s.ctx, c.Params("run")))
}

func (s *Server) commitWorktree(c *fiber.Ctx) error {
	request, err := bind[struct {
		Message string `json:"message" form:"message"`
	}](c)
	if err == nil {
		err = s.Runner.CommitWorktree(s.ctx, c.Params("run"), request.Message, deviceOf(c))
	}
	return acknowledge(c, fiber.StatusOK, err)
}

func (s *Server) mergeWorktree(c *fiber.Ctx) error {
	return acknowledge(c, fiber.StatusOK, s.Runner.MergeWorktree(s.ctx, c.Params("run"), deviceOf(c)))
}

func (s *Server) removeWorktree(c *fiber.Ctx) error {
	request, err := bind[struct {
		Force bool `json:"force" form:"force"`
	}](c)
	if err == nil {
		err = s.Runner.RemoveWorktree(s.ctx, c.Params("run"), request.Force, deviceOf(c))
	}
	return acknowledge(c, fiber.StatusOK, err)
}
