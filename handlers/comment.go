package handlers

import (
	"cmp"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/diff"
	"viewport/runner/review"
	"viewport/views"
)

func (s *Server) listComments(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	turn, err := s.turnOf(c)
	if err != nil {
		return err
	}
	var list struct {
		Comments   []models.Comment `json:"comments"`
		NextCursor models.Optional  `json:"nextCursor"`
	}
	comments, err := s.Runner.DB.CommentsAfter(turn.ID, page.cursor, page.limit+1)
	if err != nil {
		return err
	}
	list.Comments, list.NextCursor = cutPage(comments, page.limit, func(comment models.Comment) int64 { return comment.ID })
	return c.JSON(list)
}

func (s *Server) addComment(c *fiber.Ctx) error {
	id, err := turnID(c)
	if err != nil {
		return err
	}
	given, err := bind[review.NewComment](c)
	if err != nil {
		return err
	}
	comment, err := s.Review.Comment(s.ctx, id, given, deviceOf(c))
	if err != nil {
		return err
	}
	if fromPage(c) {
		return render(c, views.CloseDraft(id, given.Key))
	}
	return c.Status(fiber.StatusCreated).JSON(comment)
}

func (s *Server) deleteComment(c *fiber.Ctx) error {
	turn, err := turnID(c)
	if err != nil {
		return err
	}
	id, err := number("comment's id", c.Params("comment"), 0)
	if err == nil {
		err = s.Review.DeleteComment(turn, id)
	}
	return s.acknowledgeRow(c, turn, c.Query("file"), err)
}

func (s *Server) sendComments(c *fiber.Ctx) error {
	turn, err := s.turnOf(c)
	if err == nil {
		err = s.Review.SendComments(s.ctx, turn, deviceOf(c))
	}
	return acknowledge(c, fiber.StatusOK, err)
}

// placeComments brings the comments in a diff that is already loaded up to date.
func (s *Server) placeComments(c *fiber.Ctx) error {
	file, _, err := s.turnFile(c)
	if err != nil {
		return err
	}
	return render(c, views.PlaceComments(file))
}

// commentDraft opens, moves or closes a file's comment box. The query has the box's fields, and the line just picked.
func (s *Server) commentDraft(c *fiber.Ctx) error {
	id, err := turnID(c)
	if err != nil {
		return err
	}
	if c.QueryBool("close") {
		return render(c, views.CloseDraft(id, c.Params("file")))
	}
	draft := views.Draft{
		TurnID: id, Key: c.Params("file"), Digest: c.Query("digest"), Old: c.Query("side") == models.OldSide,
		Line: c.QueryInt("line"), ToLine: c.QueryInt("toLine"),
	}
	view := views.MarkDraftLines
	if shown := c.Query("shown"); shown != "" {
		pick := cmp.Or(c.Query("pick"), c.Query("first"), "n1")
		line, err := strconv.Atoi(pick[1:])
		if err != nil {
			return models.Invalid.Errorf("bad_number", "%q names no line.", pick)
		}
		draft, view = draft.Pick(shown, pick[0] == 'o', line), views.OpenDraft
	}
	if draft.Excerpt, err = s.draftExcerpt(draft); err != nil {
		return err
	}
	return render(c, view(draft))
}

// draftExcerpt quotes a draft's lines, unless the file has changed since they were picked.
func (s *Server) draftExcerpt(draft views.Draft) (string, error) {
	turn, file, err := s.Runner.DB.TurnFile(draft.TurnID, draft.Key)
	if err != nil || file.Digest != draft.Digest || draft.Line < 1 {
		return "", err
	}
	side := file.New
	if draft.Old {
		side = file.Old
	}
	content, err := s.Review.Content(s.ctx, turn.Workspace, side)
	excerpt, _ := diff.Excerpt(content, draft.Line, max(draft.Line, draft.ToLine))
	return excerpt, err
}
