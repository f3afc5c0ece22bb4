package handlers

import (
	"net/url"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/search"
	"viewport/views"
)

const (
	hitsShown       = 50
	workspacesShown = 200
)

func searchOf(c *fiber.Ctx) (query search.Query, err error) {
	runs := models.RunFilter{ID: c.Query("run"), Workspace: c.Query("workspace"), Agent: c.Query("agent"), Status: models.Status(c.Query("status"))}
	if runs.Status != "" && !slices.Contains(models.Statuses(), runs.Status) {
		return query, models.Invalid.Errorf("bad_status", "The status must be one of %v, not %q.", models.Statuses(), runs.Status)
	}
	if runs.Since, err = dateOf(c, "since", 0); err == nil {
		runs.Until, err = dateOf(c, "until", 1)
	}
	return search.Query{Text: c.Query("q"), Runs: runs, Cursor: c.Query("cursor"), Limit: hitsShown}, err
}

// dateOf reads a time, or a day in the server's time zone, which stands for its start plus some days.
func dateOf(c *fiber.Ctx, name string, days int) (time.Time, error) {
	text := c.Query(name)
	if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		return day.AddDate(0, 0, days), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil && text != "" {
		return at, models.Invalid.Errorf("bad_date", "The date %s must be like 2026-01-31 or 2026-01-31T09:00:00Z, not %q.", name, text)
	}
	return at, nil
}

func (s *Server) search(c *fiber.Ctx) error {
	query, err := searchOf(c)
	if err != nil {
		return err
	}
	c.Request().URI().QueryArgs().Del("cursor") // it is no number here
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	query.Limit = page.limit
	result, err := s.Search.Find(c.UserContext(), query)
	if err != nil {
		return err
	}
	return c.JSON(result)
}

// searchPage gives the whole page, or to htmx its hits alone.
func (s *Server) searchPage(c *fiber.Ctx) error {
	found, err := s.found(c)
	if err != nil {
		return err
	}
	if fromPage(c) {
		return render(c, views.Hits(found))
	}
	var choices views.SearchChoices
	if id := found.Form.Get("run"); id != "" {
		choices.Run, err = s.Runner.DB.Run(id)
	} else if choices.Workspaces, err = s.Runner.DB.Projects(workspacesShown); err == nil {
		choices.Agents, err = s.Runner.DB.AgentsUsed()
	}
	if err != nil {
		return err
	}
	shell, err := s.shell(url.Values{})
	if err != nil {
		return err
	}
	return render(c, views.SearchPage(shell, choices, found))
}

func (s *Server) found(c *fiber.Ctx) (found views.Found, err error) {
	found.Form = url.Values{}
	for name, value := range c.Queries() {
		found.Form.Set(name, value)
	}
	query, err := searchOf(c)
	if err != nil || query.Text == "" {
		return found, err
	}
	if found.Result, err = s.Search.Find(c.UserContext(), query); err != nil {
		return found, err
	}
	ids := make([]string, len(found.Hits))
	for i, hit := range found.Hits {
		ids[i] = hit.RunID
	}
	found.Runs, err = s.Runner.DB.RunsByID(ids)
	return found, err
}
