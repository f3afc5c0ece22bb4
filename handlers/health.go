package handlers

import (
	"os"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/client"
)

func (s *Server) health(c *fiber.Ctx) error {
	counts, err := s.Runner.DB.CountRuns()
	if err != nil {
		return err
	}
	cwd, _ := os.Getwd() // empty if the folder has been deleted
	return c.JSON(client.Health{
		OK: true, Version: s.Version, PID: os.Getpid(), Runner: s.Runner.Kind(), StartedAt: s.started,
		Cwd: models.Optional(cwd), DataDir: string(s.Runner.Config.Dir), Runs: counts,
	})
}

func (s *Server) shutdown(c *fiber.Ctx) error {
	request, err := bind[client.Shutdown](c)
	if err == nil {
		s.Shutdown(request.KeepRuns)
	}
	return acknowledge(c, fiber.StatusAccepted, err)
}
