package handlers

import (
	"encoding/json"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/client"
	"viewport/runner/record"
)

const latestEvents = 200

func (s *Server) listRuns(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	runs, err := s.Runner.DB.Runs(page.cursor, page.limit+1)
	if err != nil {
		return err
	}
	runs, next := cutPage(runs, page.limit, func(run models.Run) int64 { return run.Seq })
	return c.JSON(client.RunList{Runs: runs, NextCursor: next})
}

func (s *Server) startRun(c *fiber.Ctx) error {
	request, err := bind[client.Start](c)
	if err != nil {
		return err
	}
	run, err := s.Launcher.Start(s.ctx, launchOf(request), deviceOf(c))
	return started(c, run, err)
}

func launchOf(request client.Start) runner.Launch {
	return runner.Launch{
		Command: request.Command, Args: texts(request.Argv), Name: request.Name, Cwd: request.Cwd, Prompt: request.Prompt,
		Environ: texts(request.Environ), EnvFile: request.EnvFile, Env: request.Env, Umask: request.Umask,
		Size: record.Size{Cols: request.Cols, Rows: request.Rows}, Pipes: request.Pipes, PipedInput: request.PipedInput,
		Viewer: request.Viewer, Review: request.Review, Worktree: request.Worktree,
	}
}

// started answers a request that starts a run. A page goes on to that run.
func started(c *fiber.Ctx, run *models.Run, err error) error {
	if err != nil {
		return err
	}
	navigate(c, "/runs/"+run.ID)
	return respond(c, fiber.StatusCreated, run)
}

func texts(raw [][]byte) (list []string) {
	for _, item := range raw {
		list = append(list, string(item))
	}
	return list
}

func (s *Server) showRun(c *fiber.Ctx) error {
	run, err := s.Runner.Run(c.Params("run"))
	if err != nil {
		return err
	}
	events, err := s.Runner.Latest(s.ctx, run.ID, latestEvents)
	if err != nil {
		return err
	}
	encoded := make([]json.RawMessage, len(events))
	for i, e := range events {
		encoded[i] = e.AppendJSON(nil)
	}
	return c.JSON(struct {
		*models.Run
		Events []json.RawMessage `json:"events"`
	}{run, encoded})
}

func (s *Server) deleteRun(c *fiber.Ctx) error {
	err := s.Runner.Delete(s.ctx, c.Params("run"))
	if err == nil {
		navigate(c, "/")
	}
	return acknowledge(c, fiber.StatusOK, err)
}

// awaitLaunch holds a request about a run that is still being started.
func (s *Server) awaitLaunch(c *fiber.Ctx) error {
	s.Runner.AwaitLaunch(c.Params("run"))
	return c.Next()
}
