package handlers

import (
	"net/url"

	"github.com/a-h/templ"

	"viewport/runner/feed"
	"viewport/runner/ptc"
	"viewport/views"
)

// PtcOptions are what these routes depend on.
type PtcOptions struct {
	Ptc *ptc.Projects
}

const reportPath = "/api/live/runs/"

func (s *Server) ptcRoutes() []route {
	return []route{
		// Pages and their fragments
		{get, "/ptc", operator, s.ptcPage},
		{get, "/ptc/traces", operator, s.olderTraces},

		{get, "/api/ptc/projects", operator, s.listProjects},
		{post, "/api/ptc/projects", operator, s.addProject},
		{del, "/api/ptc/projects", operator, s.removeProject},
		{get, "/api/runs/:run/trace", operator, s.showTrace},
		{get, "/api/runs/:run/inspection", operator, s.awaited(s.inspectTrace)},
		{post, "/api/runs/:run/repl", operator, s.evaluateOnTrace},

		// PtcRunner's live protocol
		{post, reportPath + ":id", anyRun, s.reportLive},
		{get, "/api/live/runs", operator, s.listLive},
		{get, "/api/live/stream", operator, s.streamLive},
		{post, "/api/live/launch", operator, s.launchPtc},
	}
}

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
