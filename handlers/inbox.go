package handlers

import (
	"context"
	"net/url"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/review"
	"viewport/views"
)

// inboxRegions are the counts in every page's navigation, and the inbox itself on its own page.
func (s *Server) inboxRegions(query url.Values) []region {
	changed := []feed.Topic{{Kind: feed.Run}, {Kind: feed.Turn}, {Kind: review.ApprovalsChanged}}
	count := func() (templ.Component, error) {
		waiting, err := s.Runner.DB.CountWaiting()
		return views.WaitingCount(waiting), err
	}
	regions := []region{{id: "rail-count", on: changed, view: count}, {id: "dock-count", on: changed, view: count}}
	if query.Get("page") != "inbox" {
		return regions
	}
	return append(regions, region{id: "inbox", on: changed, ticks: true, view: func() (templ.Component, error) {
		inbox, err := s.Review.Inbox()
		return s.withGate(views.InboxList(inbox)), err
	}})
}

func (s *Server) inboxPage(c *fiber.Ctx) error {
	shell, err := s.shell(url.Values{"page": {"inbox"}})
	if err != nil {
		return err
	}
	return render(c, views.InboxPage(shell))
}

func (s *Server) showInbox(c *fiber.Ctx) error {
	inbox, err := s.Review.Inbox()
	if err != nil {
		return err
	}
	return c.JSON(inbox)
}

// onBatch makes the handler of a verdict on all of a run's unreviewed turns.
func (s *Server) onBatch(decide func(context.Context, string, review.Verdict, models.Device) ([]models.Turn, error)) fiber.Handler {
	return func(c *fiber.Ctx) error {
		verdict, err := bind[review.Verdict](c)
		if err != nil {
			return err
		}
		turns, err := decide(s.ctx, c.Params("run"), verdict, deviceOf(c))
		if err != nil {
			return err
		}
		s.Gate.Settle(c.Params("run"))
		if fromPage(c) {
			return render(c, views.BatchDecided(turns))
		}
		return c.JSON(struct {
			Turns []models.Turn `json:"turns"`
		}{turns})
	}
}
