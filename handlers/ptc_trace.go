package handlers

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/ptc"
	"viewport/views"
)

// tracePage has no terminal to replay, so the address of a moment leads to the events around it.
func (s *Server) tracePage(c *fiber.Ctx, shell views.Shell, run *models.Run) error {
	if event := c.Query("eventId"); event != "" {
		return c.Redirect("/runs/"+run.ID+"/evidence?eventId="+url.QueryEscape(event), fiber.StatusSeeOther)
	}
	return render(c, views.TracePage(shell, run, c.Query("tab")))
}

func (s *Server) traceRegion(id string) region {
	return region{id: "trace", on: []feed.Topic{{Kind: feed.Run, ID: id}, {Kind: ptc.Changed}}, view: func() (templ.Component, error) {
		trace, project, err := s.Ptc.Of(id)
		return views.TraceFacts(id, trace, project), err
	}}
}

func (s *Server) showTrace(c *fiber.Ctx) error {
	trace, err := s.Runner.DB.Trace(c.Params("run"))
	if err != nil {
		return err
	}
	return c.JSON(trace)
}

func (s *Server) inspectTrace(c *fiber.Ctx) error {
	id, collection := c.Params("run"), ptc.Collection(c.Query("collection"))
	found, err := s.Ptc.Inspect(c.UserContext(), id, collection, c.Query("cursor"))
	if err != nil {
		return err
	}
	if fromPage(c) {
		return render(c, views.InspectionItems(id, collection, found))
	}
	return c.JSON(found)
}

func (s *Server) evaluateOnTrace(c *fiber.Ctx) error {
	request, err := bind[struct{ Expression string }](c)
	if err != nil {
		return err
	}
	result, err := s.Ptc.Evaluate(s.ctx, c.Params("run"), request.Expression)
	if err != nil {
		return err
	}
	if fromPage(c) {
		return render(c, views.Evaluated(request.Expression, result))
	}
	return c.JSON(result)
}
