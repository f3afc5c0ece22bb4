package handlers

import (
	"context"
	"net/url"

	"github.com/a-h/templ"

	"viewport/runner/feed"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/client"
	"viewport/runner/launcher"
	"viewport/views"
)

// agentRequest is the body of POST /api/agents/:id/runs, and the launcher's form.
type agentRequest struct {
	client.Start
	Agent string             `json:"-" form:"agent"`
	Args  launcher.Arguments `json:"args" form:"args"`
}

func (s *Server) listAgents(c *fiber.Ctx) error {
	agents, err := s.Launcher.Agents(s.ctx)
	if err != nil {
		return err
	}
	return c.JSON(struct {
		Agents []launcher.Agent `json:"agents"`
	}{agents})
}

func (s *Server) listWorkspaces(c *fiber.Ctx) error {
	return c.JSON(struct {
		Workspaces []launcher.Workspace `json:"workspaces"`
	}{s.Launcher.Workspaces(s.ctx, c.Query("q"))})
}

func (s *Server) startAgent(c *fiber.Ctx) error {
	request, err := bind[agentRequest](c)
	if err != nil {
		return err
	}
	request.Agent = c.Params("agent")
	return s.launch(c, request)
}

func (s *Server) submitLauncher(c *fiber.Ctx) error {
	request, err := bind[agentRequest](c)
	if err != nil {
		return err
	}
	return s.launch(c, request)
}

// launch starts the agent that a request names, or else its command.
func (s *Server) launch(c *fiber.Ctx, request agentRequest) (err error) {
	launch := launchOf(request.Start)
	if request.Agent == "" {
		launch.Prompt = "" // the form hides it
		run, err := s.Launcher.Start(s.ctx, launch, deviceOf(c))
		return started(c, run, err)
	}
	if launch.Args, err = request.Args.Split(); err != nil {
		return err
	}
	run, err := s.Launcher.StartAgent(s.ctx, request.Agent, launch, deviceOf(c))
	return started(c, run, err)
}

func (s *Server) renameDialog(c *fiber.Ctx) error {
	run, err := s.Runner.Run(c.Params("run"))
	if err != nil {
		return err
	}
	return render(c, views.RenameBox(run))
}

func (s *Server) renameRun(c *fiber.Ctx) error {
	request, err := bind[struct {
		Name string `json:"name" form:"name"`
	}](c)
	if err != nil {
		return err
	}
	run, err := s.Runner.Rename(c.Params("run"), request.Name)
	if err != nil {
		return err
	}
	return respondAndClose(c, fiber.StatusOK, run)
}

type repeatPlanner func(ctx context.Context, run string) (*launcher.Repeat, error)

func (s *Server) repeatDialog(plan repeatPlanner) fiber.Handler {
	return func(c *fiber.Ctx) error {
		repeat, err := plan(s.ctx, c.Params("run"))
		if err != nil {
			return err
		}
		return render(c, views.RepeatBox(repeat))
	}
}

func (s *Server) repeatRun(plan repeatPlanner) fiber.Handler {
	return func(c *fiber.Ctx) error {
		repeat, err := plan(s.ctx, c.Params("run"))
		if err != nil {
			return err
		}
		run, err := s.Launcher.StartRepeat(s.ctx, repeat, deviceOf(c))
		if err != nil {
			return err
		}
		navigate(c, "/runs/"+run.ID)
		return respond(c, fiber.StatusCreated, struct {
			*models.Run
			Unrestored []string `json:"unrestoredEnv"`
		}{run, repeat.Unrestored})
	}
}

// respondAndClose is respond for a form in the dialog.
func respondAndClose[T any](c *fiber.Ctx, status int, result T) error {
	if fromPage(c) {
		return render(c, views.CloseDialog())
	}
	return respond(c, status, result)
}

// launcherRegions tick, so that an edit of a file by hand shows too.
func (s *Server) launcherRegions(query url.Values) []region {
	if query.Get("page") != "settings" {
		return nil
	}
	return []region{{id: "presets", on: []feed.Topic{{Kind: launcher.PresetsChanged}}, ticks: true, view: func() (templ.Component, error) {
		presets, problem := s.Launcher.Presets.List()
		return views.PresetSettings(s.Launcher.Presets.Path, presets, problem), nil
	}}, {id: "general", on: []feed.Topic{{Kind: launcher.GeneralChanged}}, ticks: true, view: func() (templ.Component, error) {
		return views.GeneralSettings(s.Launcher.General()), nil
	}}}
}
