package handlers

import (
	"cmp"
	"path"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/diff"
	"viewport/views"
)

const (
	layoutCookie = "viewport_split_diff"
	// An SVG can hold script. Opened by itself, it gets no origin, runs nothing and loads nothing.
	imagePolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)

// moreFiles gives the next rows of a card with many files.
func (s *Server) moreFiles(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	turn, err := s.turnOf(c)
	if err != nil {
		return err
	}
	s.Review.CheckDisk(*turn)
	return render(c, views.FileRows(turn, int(min(page.cursor, int64(len(turn.Files))))))
}

// fileSource finds the file that a request names, and the workspace that keeps its content.
type fileSource func(*fiber.Ctx) (file views.DiffFile, workspace string, err error)

func (s *Server) turnFile(c *fiber.Ctx) (views.DiffFile, string, error) {
	id, err := turnID(c)
	if err != nil {
		return views.DiffFile{}, "", err
	}
	return s.fileOfTurn(id, c.Params("file"))
}

func (s *Server) fileOfTurn(id int64, key string) (views.DiffFile, string, error) {
	turn, file, err := s.Runner.DB.TurnFile(id, key)
	if err != nil {
		return views.DiffFile{}, "", err
	}
	turn.Files = []models.TurnFile{*file}
	s.Review.CheckDisk(*turn)
	err = s.Runner.DB.LoadMarks(turn)
	return views.FileOfTurn(turn, &turn.Files[0]), turn.Workspace, err
}

// asShown finds a file, and refuses one that has changed since its row was drawn: parts of two versions must never be mixed.
func (find fileSource) asShown(c *fiber.Ctx) (views.DiffFile, string, error) {
	file, workspace, err := find(c)
	if digest := c.Query("digest"); err == nil && digest != "" && digest != file.Digest {
		err = models.Conflict.Errorf("stale", "This file has changed since it was listed. Load the page again.")
	}
	return file, workspace, err
}

// fileDiff gives the start of a file's diff or, if the query names rows, a further part of it.
func (s *Server) fileDiff(find fileSource) fiber.Handler {
	return func(c *fiber.Ctx) error {
		request, err := partRequest(c)
		if err != nil {
			return err
		}
		file, workspace, err := find.asShown(c)
		if err != nil {
			return err
		}
		lines, err := s.Review.Diff(s.ctx, workspace, file.TurnFile)
		if err != nil {
			return err
		}
		var part diff.Part
		var notes []string
		if lines != nil {
			request.Pinned = file.Commented()
			part, notes = lines.Part(request), lines.Notes()
		}
		if request.Within.To > 0 {
			return render(c, views.DiffPart(file, part))
		}
		return render(c, views.FileDiff(file, part, notes, c.Cookies(layoutCookie) == "true"))
	}
}

func partRequest(c *fiber.Ctx) (diff.Request, error) {
	var rows [4]int
	for i, name := range []string{"from", "to", "show", "showTo"} {
		value, err := number(name, c.Query(name), 0)
		if err != nil {
			return diff.Request{}, err
		}
		rows[i] = int(value)
	}
	return diff.Request{Within: diff.Range{From: rows[0], To: rows[1]}, Reveal: diff.Range{From: rows[2], To: rows[3]}}, nil
}

func (s *Server) fileImage(find fileSource) fiber.Handler {
	return func(c *fiber.Ctx) error {
		file, workspace, err := find.asShown(c)
		if err != nil {
			return err
		}
		side := cmp.Or(c.Query("side"), models.NewSide)
		mediaType := file.ImageType(side)
		if mediaType == "" {
			return models.NotFound.Errorf("not_found", "That side of this file is no image.")
		}
		content, err := s.Review.Content(s.ctx, workspace, file.Side(side))
		if err != nil {
			return err
		}
		offerFile(c, path.Base(file.Path), mediaType)
		c.Set(fiber.HeaderContentSecurityPolicy, imagePolicy)
		return c.Send(content)
	}
}

func (s *Server) markViewed(c *fiber.Ctx) error {
	id, err := turnID(c)
	if err != nil {
		return err
	}
	request, err := bind[struct {
		Digest string `json:"digest" form:"digest"`
		Viewed *bool  `json:"viewed" form:"viewed"`
	}](c)
	if err == nil {
		err = s.Review.MarkViewed(id, c.Params("file"), request.Digest, request.Viewed == nil || *request.Viewed)
	}
	return s.acknowledgeRow(c, id, c.Params("file"), err)
}

// acknowledgeRow answers an action on a file of a turn. A page gets that file's row, if the turn still has it.
func (s *Server) acknowledgeRow(c *fiber.Ctx, turnID int64, key string, err error) error {
	if err == nil && fromPage(c) {
		if file, _, err := s.fileOfTurn(turnID, key); err == nil {
			return render(c, views.RefreshRow(file))
		}
	}
	return acknowledge(c, fiber.StatusOK, err)
}

// switchLayout takes the layout that a page shows, and gives it the other. The browser keeps the choice.
func switchLayout(c *fiber.Ctx) error {
	shown, err := bind[struct {
		Split bool `json:"split" form:"split"`
	}](c)
	if err != nil {
		return err
	}
	const year = 365 * 24 * 60 * 60
	c.Cookie(&fiber.Cookie{Name: layoutCookie, Value: strconv.FormatBool(!shown.Split), Path: "/", MaxAge: year, HTTPOnly: true})
	return render(c, views.SwitchLayout(!shown.Split))
}
