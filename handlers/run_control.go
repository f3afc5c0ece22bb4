package handlers

import (
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/client"
	"viewport/runner/record"
)

func (s *Server) killRun(c *fiber.Ctx) error {
	return acknowledge(c, fiber.StatusAccepted, s.Runner.Kill(c.Params("run")))
}

func (s *Server) pauseRun(c *fiber.Ctx) error {
	return acknowledge(c, fiber.StatusOK, s.Runner.Pause(s.ctx, c.Params("run")))
}

func (s *Server) resumeRun(c *fiber.Ctx) error {
	return acknowledge(c, fiber.StatusOK, s.Runner.Resume(s.ctx, c.Params("run")))
}

func (s *Server) signalRun(c *fiber.Ctx) error {
	request, err := bind[client.Signal](c)
	if err == nil {
		err = s.Runner.Signal(c.Params("run"), request.Signal)
	}
	return acknowledge(c, fiber.StatusOK, err)
}

func (s *Server) resizeRun(c *fiber.Ctx) error {
	request, err := bind[client.Resize](c)
	if err == nil {
		err = s.Runner.Resize(c.Params("run"), request.Viewer, request.Size)
	}
	return acknowledge(c, fiber.StatusOK, err)
}

func (s *Server) writeRun(c *fiber.Ctx) error {
	request, err := bind[client.Input](c)
	if err != nil {
		return err
	}
	input := runner.Input{
		Data: request.DataBase64, Viewer: request.Viewer, Size: record.Size{Cols: request.Cols, Rows: request.Rows}, End: request.End,
	}
	if request.Data != nil {
		input.Data = []byte(*request.Data)
	} else if request.DataBase64 == nil && !request.End {
		return models.Invalid.Errorf("bad_body", `The body needs "data": the text to write.`)
	}
	s.pages.typed(request.Viewer)
	return acknowledge(c, fiber.StatusOK, s.Runner.Write(s.ctx, c.Params("run"), input))
}

func (s *Server) pressKey(c *fiber.Ctx) error {
	request, err := bind[struct {
		Key string `json:"key" form:"key"`
		// A key from a dialog's card names that dialog, so that it cannot answer the next one.
		Approval int64  `json:"approval" form:"approval"`
		Digest   string `json:"digest" form:"digest"`
	}](c)
	if err == nil && request.Approval != 0 {
		err = s.Review.CheckStanding(s.ctx, c.Params("run"), request.Approval, request.Digest)
	}
	if err == nil {
		err = s.Runner.Press(s.ctx, c.Params("run"), request.Key)
	}
	return acknowledge(c, fiber.StatusOK, err)
}
