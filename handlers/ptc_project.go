package handlers

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/runner/ptc"
	"viewport/views"
)

const tracesShown = 20

func (s *Server) listProjects(c *fiber.Ctx) error {
	projects, err := s.Ptc.List()
	if err != nil {
		return err
	}
	return c.JSON(struct {
		Projects []*ptc.Project `json:"projects"`
	}{projects})
}

func (s *Server) addProject(c *fiber.Ctx) error {
	request, err := bind[ptc.Addition](c)
	if err != nil {
		return err
	}
	project, err := s.Ptc.Add(request)
	if err != nil {
		return err
	}
	navigate(c, "/ptc")
	return respond(c, fiber.StatusCreated, project)
}

func (s *Server) removeProject(c *fiber.Ctx) error {
	return acknowledge(c, fiber.StatusOK, s.Ptc.Remove(c.Query("path")))
}

func (s *Server) ptcPage(c *fiber.Ctx) error {
	shell, err := s.shell(url.Values{"page": {"ptc"}})
	if err != nil {
		return err
	}
	return render(c, views.PtcPage(shell))
}

func (s *Server) projectCards() (_ templ.Component, err error) {
	projects, problem := s.Ptc.List()
	if problem != nil {
		return views.Problem(problem.Error()), nil //nolint:nilerr // the rest of the page still works
	}
	cards := make([]views.ProjectCard, len(projects))
	for i, project := range projects {
		cards[i].Project = project
		if cards[i].Traces, err = s.tracesOf(project.Path, 0); err != nil {
			return nil, err
		}
	}
	_, missing := ptc.Program()
	return views.ProjectCards(cards, missing), nil
}

func (s *Server) tracesOf(project string, offset int) (traces views.Traces, err error) {
	traces.Project = project
	if traces.Runs, err = s.Runner.DB.TraceRuns(project, offset, tracesShown+1); len(traces.Runs) > tracesShown {
		traces.Runs, traces.Older = traces.Runs[:tracesShown], offset+tracesShown
	}
	return traces, err
}

func (s *Server) olderTraces(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	traces, err := s.tracesOf(c.Query("project"), int(page.cursor))
	if err != nil {
		return err
	}
	return render(c, views.TraceRows(traces))
}
