package handlers

import (
	"net/url"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/arch/codeboarding"
	"viewport/runner/structure"
	"viewport/views"
)

func (s *Server) showImports(c *fiber.Ctx) error {
	file, err := s.Structure.File(s.ctx, c.Query("run"), c.Query("file"))
	if err != nil {
		return err
	}
	return c.JSON(file)
}

func (s *Server) fileImports(find fileSource) fiber.Handler {
	return func(c *fiber.Ctx) error {
		changed, workspace, err := find(c)
		if err != nil {
			return err
		}
		file, err := s.Structure.FileIn(s.ctx, workspace, changed.Path)
		if err != nil {
			return err
		}
		return render(c, views.FileImports(file))
	}
}

type architectureAnswer struct {
	Mermaid    models.Optional         `json:"mermaid"`
	State      string                  `json:"state"`
	Hint       string                  `json:"hint,omitempty"`
	Path       string                  `json:"path"`
	Meta       architectureMeta        `json:"meta"`
	SVG        string                  `json:"svg,omitempty"`
	Components []componentAnswer       `json:"components,omitempty"`
	Relations  []codeboarding.Relation `json:"relations,omitempty"`
}

type architectureMeta struct {
	RepoName        models.Optional `json:"repoName"`
	GeneratedAt     models.Optional `json:"generatedAt"`
	CommitHash      models.Optional `json:"commitHash"`
	ComponentCount  int             `json:"componentCount"`
	RelationCount   int             `json:"relationCount"`
	ExpandableCount int             `json:"expandableCount"`
}

type componentAnswer struct {
	codeboarding.Component
	Touched []string `json:"touched"`
}

func answerOf(a structure.Architecture) architectureAnswer {
	if a.Analysis == nil {
		return architectureAnswer{State: "empty", Hint: views.NoAnalysisHint, Path: a.Path}
	}
	drawing := a.Graph()
	answer := architectureAnswer{
		Mermaid: models.Optional(drawing.Mermaid()), SVG: drawing.SVG(), State: "ready", Hint: a.Caveat, Path: a.Path, Relations: a.Relations,
		Meta: architectureMeta{
			RepoName: models.Optional(a.RepoName), GeneratedAt: models.Optional(a.GeneratedAt), CommitHash: models.Optional(a.CommitHash),
			ComponentCount: len(a.Components), RelationCount: len(a.Relations),
		},
	}
	for i, component := range a.Components {
		answer.Components = append(answer.Components, componentAnswer{component, append([]string{}, a.Touched[i]...)})
		if component.Expandable {
			answer.Meta.ExpandableCount++
		}
	}
	return answer
}

func (s *Server) showArchitecture(c *fiber.Ctx) error {
	a, err := s.Structure.Architecture(s.ctx, c.Query("run"))
	if err != nil {
		return err
	}
	return c.JSON(answerOf(a))
}

// architecturePage gives the tab's content to a page that asks, and a page of its own to anyone else.
func (s *Server) architecturePage(c *fiber.Ctx) error {
	c.Vary("HX-Request")
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return err
	}
	a, err := s.Structure.Architecture(s.ctx, run.ID)
	content := views.Architecture(run, a)
	if models.Invalid.Is(err) {
		content = views.Problem(err.Error())
	} else if err != nil {
		return err
	}
	if fromPage(c) {
		return render(c, content)
	}
	shell, err := s.shell(url.Values{})
	if err != nil {
		return err
	}
	return render(c, views.ArchitecturePage(shell, run, content))
}
