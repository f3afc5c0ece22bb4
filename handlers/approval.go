package handlers

import (
	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/review"
	"viewport/views"
)

const approvalsShown = 20

func (s *Server) approvalRegions(id string) []region {
	changed := []feed.Topic{{Kind: review.ApprovalsChanged, ID: id}, {Kind: feed.Run, ID: id}}
	return []region{{id: "asks", on: changed, ticks: true, view: s.ofRun(id, func(run *models.Run) (templ.Component, error) {
		approvals, err := s.Runner.DB.PendingApprovals(id, 0, approvalsShown)
		return views.RunApprovals(run, approvals), err
	})}}
}

type approvalList struct {
	Approvals  []models.Approval `json:"approvals"`
	NextCursor models.Optional   `json:"nextCursor"`
}

func (s *Server) listApprovals(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	approvals, err := s.Runner.DB.PendingApprovals(c.Query("run"), page.cursor, page.limit+1)
	if err != nil {
		return err
	}
	var list approvalList
	list.Approvals, list.NextCursor = cutPage(approvals, page.limit, func(approval models.Approval) int64 { return approval.ID })
	return c.JSON(list)
}

func (s *Server) approvalOf(c *fiber.Ctx) (*models.Approval, error) {
	id, err := approvalID(c)
	if err != nil {
		return nil, err
	}
	return s.Runner.DB.Approval(id)
}

func approvalID(c *fiber.Ctx) (int64, error) {
	id, err := c.ParamsInt("approval")
	if err != nil {
		return 0, models.NotFound.Errorf("not_found", "There is no approval %s.", c.Params("approval"))
	}
	return int64(id), nil
}

func (s *Server) showApproval(c *fiber.Ctx) error {
	approval, err := s.approvalOf(c)
	if err != nil {
		return err
	}
	return c.JSON(approval)
}

func (s *Server) approvalDiff(c *fiber.Ctx) error {
	approval, err := s.approvalOf(c)
	if err != nil {
		return err
	}
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	return render(c, views.ApprovalDiff(approval, int(page.cursor)))
}

func (s *Server) approvalEditor(c *fiber.Ctx) error {
	approval, err := s.approvalOf(c)
	if err != nil {
		return err
	}
	return render(c, views.ApprovalEditor(approval))
}

func (s *Server) answerApproval(c *fiber.Ctx) error {
	id, err := approvalID(c)
	if err != nil {
		return err
	}
	ruling, err := rulingOf(c)
	if err != nil {
		return err
	}
	approval, err := s.Review.AnswerApproval(s.ctx, id, ruling, deviceOf(c))
	if err != nil {
		return err
	}
	return respond(c, fiber.StatusOK, approval)
}
