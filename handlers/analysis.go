package handlers

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/views"
)

func (s *Server) analysisPage(c *fiber.Ctx) error {
	state, err := s.Analysis.State(c.Params("run"))
	if err != nil {
		return err
	}
	shell, err := s.shell(url.Values{})
	if err != nil {
		return err
	}
	if state.Run.Runner != models.RunnerPtc {
		return render(c, views.AnalysisPage(shell, state, nil, nil))
	}
	trace, project, err := s.Ptc.Of(state.Run.ID)
	if err != nil {
		return err
	}
	return render(c, views.AnalysisPage(shell, state, trace, project))
}

func (s *Server) showAnalysis(c *fiber.Ctx) error {
	state, err := s.Analysis.State(c.Params("run"))
	if err != nil {
		return err
	}
	return c.JSON(state)
}

func (s *Server) analyseRun(c *fiber.Ctx) error {
	request, err := bind[struct {
		Query string
		Edit  bool // a page wants the query in its editor too
	}](c)
	if err != nil {
		return err
	}
	answer, err := s.Analysis.Ask(c.UserContext(), c.Params("run"), request.Query)
	if !fromPage(c) || c.UserContext().Err() != nil {
		if err != nil {
			return err
		}
		return c.JSON(answer)
	}
	outcome := views.AnalysisAnswer(answer)
	if err != nil {
		// A refused query changes the history too.
		status, shown := describe(c, err)
		c.Status(status)
		outcome = views.Problem(shown.Message)
	}
	if request.Edit {
		outcome = templ.Join(outcome, views.AnalysisEdit(request.Query))
	}
	return s.renderAnalysis(c, outcome)
}

func (s *Server) freezeRun(c *fiber.Ctx) error {
	frozen, err := s.Analysis.Freeze(c.UserContext(), c.Params("run"))
	if err != nil {
		return err
	}
	if fromPage(c) {
		return s.renderAnalysis(c, views.AnalysisFrozen())
	}
	return c.Status(fiber.StatusCreated).JSON(frozen)
}

// renderAnalysis shows an outcome, and brings the rest of the page up to date.
func (s *Server) renderAnalysis(c *fiber.Ctx, outcome templ.Component) error {
	state, err := s.Analysis.State(c.Params("run"))
	if err != nil {
		return err
	}
	return render(c, templ.Join(outcome, views.AnalysisUpdate(state)))
}
