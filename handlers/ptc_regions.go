package handlers

import (
	"net/url"

	"github.com/a-h/templ"

	"viewport/runner/feed"
	"viewport/runner/ptc"
	"viewport/views"
)

const reportPath = "/api/live/runs/"

func (s *Server) ptcRegions(query url.Values) []region {
	edited, reported, runs := feed.Topic{Kind: ptc.Changed}, feed.Topic{Kind: ptc.Reported}, feed.Topic{Kind: feed.Run}
	regions := []region{{id: "ptc-link", on: []feed.Topic{edited, reported}, view: func() (templ.Component, error) {
		return views.PtcLink(s.Ptc.Any(), query.Get("page") == "ptc"), nil
	}}}
	switch query.Get("page") {
	case "settings":
		return append(regions, region{id: "projects", on: []feed.Topic{edited}, view: func() (templ.Component, error) {
			projects, problem := s.Ptc.List()
			return views.ProjectSettings(projects, problem), nil
		}})
	case "ptc":
		return append(regions,
			region{id: "ptc-live", on: []feed.Topic{reported, runs}, ticks: true, view: s.liveRuns},
			region{id: "ptc-projects", on: []feed.Topic{edited, runs}, ticks: true, view: s.projectCards})
	}
	return regions
}
