package handlers

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"viewport/runner/feed"
	"viewport/runner/usage"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/config"
	"viewport/views"
)

const defaultDays = 30

func (s *Server) runUsage(c *fiber.Ctx) error {
	turn, err := number("turn", c.Query("turn"), -1)
	if err != nil {
		return err
	}
	_, ledger, err := s.ledgerOf(c)
	if err != nil {
		return err
	}
	statement, err := ledger.Run()
	if turn >= 0 {
		statement, err = ledger.Turn(int(turn))
	}
	if err != nil {
		return err
	}
	return c.JSON(statement)
}

func (s *Server) allUsage(c *fiber.Ctx) error {
	days, err := number("days", c.Query("days"), defaultDays)
	if err != nil {
		return err
	}
	overview, err := s.Usage.Overview(int(days))
	if err != nil {
		return err
	}
	return c.JSON(overview)
}

func (s *Server) usagePage(c *fiber.Ctx) error {
	days, err := number("days", c.Query("days"), defaultDays)
	if err != nil {
		return err
	}
	shell, err := s.shell(url.Values{"page": {"usage"}, "days": {strconv.FormatInt(days, 10)}, "by": {c.Query("by")}})
	if err != nil {
		return err
	}
	return render(c, views.UsagePage(shell, int(days), c.Query("by") == "cost"))
}

func (s *Server) priceTable() (templ.Component, error) {
	prices, problem := s.Usage.Prices()
	return views.Prices(prices, problem), nil
}

func (s *Server) listPrices(c *fiber.Ctx) error {
	prices, err := s.Usage.Prices()
	if err != nil {
		return err
	}
	if prices == nil {
		prices = map[string]config.Price{}
	}
	return c.JSON(struct {
		Prices map[string]config.Price `json:"prices"`
	}{prices})
}

type modelPrice struct {
	Model string `json:"model"`
	config.Price
}

func (s *Server) setPrice(c *fiber.Ctx) error {
	read := bind[modelPrice]
	if fromPage(c) {
		read = priceForm
	}
	set, err := read(c)
	if err == nil {
		err = s.Usage.SetPrice(set.Model, set.Price)
	}
	if err == nil && fromPage(c) {
		return render(c, views.PriceSaved())
	}
	return acknowledge(c, fiber.StatusOK, err)
}

// priceForm reads an empty field as no price. The form decoder would make it zero.
func priceForm(c *fiber.Ctx) (modelPrice, error) {
	form, err := bind[struct{ Model, Input, Output, CacheRead, CacheWrite string }](c)
	rate := func(text string) *float64 {
		if text = strings.TrimSpace(text); text == "" {
			return nil
		}
		value, wrong := strconv.ParseFloat(text, 64)
		if wrong != nil {
			err = cmp.Or(err, models.Invalid.Errorf("bad_price", "A price must be a number such as 3.75, not %q.", text))
		}
		return &value
	}
	price := config.Price{Input: rate(form.Input), Output: rate(form.Output), CacheRead: rate(form.CacheRead), CacheWrite: rate(form.CacheWrite)}
	return modelPrice{form.Model, price}, err
}

func (s *Server) removePrice(c *fiber.Ctx) error {
	return acknowledge(c, fiber.StatusOK, s.Usage.RemovePrice(c.Query("model")))
}

func (s *Server) usageRegions(query url.Values) []region {
	priced := feed.Topic{Kind: usage.Priced}
	switch page := query.Get("page"); {
	case page == "settings":
		return []region{{id: "prices", on: []feed.Topic{priced}, view: s.priceTable}}
	case page == "usage":
		days, _ := strconv.Atoi(query.Get("days")) // the overview refuses 0
		return []region{{id: "usage", on: []feed.Topic{priced, {Kind: usage.Changed}}, view: func() (templ.Component, error) {
			overview, err := s.Usage.Overview(days)
			return views.Overview(overview, query.Get("by") == "cost"), err
		}}}
	case page == "calls":
		return []region{callsPulse(query.Get("of"))}
	case query.Get("run") != "":
		run := query.Get("run")
		return []region{callsPulse(run), {id: "call-count", on: []feed.Topic{{Kind: usage.Changed, ID: run}},
			view: func() (templ.Component, error) {
				count, err := s.Runner.DB.CountToolUses(run)
				return views.Count(count), err
			}}}
	}
	return nil
}
