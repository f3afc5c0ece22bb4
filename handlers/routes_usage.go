package handlers

import (
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"viewport/runner/feed"
	"viewport/runner/usage"
	"viewport/views"
)

// UsageOptions are what these routes depend on.
type UsageOptions struct {
	Usage *usage.Usage
}

func (s *Server) usageRoutes() []route {
	return []route{
		// Pages and their fragments
		{get, "/runs/:run/calls", operator, s.callsPage},
		{get, "/runs/:run/calls/:call", operator, s.toolUseDetail},
		{get, "/usage", operator, s.usagePage},

		{get, "/api/runs/:run/calls", operator, s.listCalls},
		{get, "/api/runs/:run/usage", operator, s.runUsage},
		{get, "/api/usage", operator, s.allUsage},
		{get, "/api/prices", operator, s.listPrices},
		{put, "/api/prices", operator, s.setPrice},
		{del, "/api/prices", operator, s.removePrice},
	}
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
