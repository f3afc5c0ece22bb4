package handlers

import (
	"net/url"

	"viewport/runner/feed"
	"viewport/runner/report"
	"viewport/runner/retention"
)

// ReportOptions are what these routes depend on.
type ReportOptions struct {
	Reports   *report.Reports
	Retention *retention.Keeper
}

func (s *Server) reportRoutes() []route {
	return []route{
		{get, "/runs/:run/summary", operator, s.awaited(s.summaryPage)},

		{get, "/api/runs/:run/summary", operator, s.awaited(s.runSummary)},
		{get, "/api/runs/:run/report", operator, s.awaited(s.runReport)},
		{get, "/api/runs/:run/bundle", operator, s.awaited(s.runBundle)},
		{get, "/api/retention", operator, s.showRetention},
		{put, "/api/retention", operator, s.setRetention},
	}
}

func (s *Server) reportRegions(query url.Values) []region {
	if query.Get("page") != "settings" {
		return nil
	}
	return []region{{id: "retention", on: []feed.Topic{{Kind: retention.Changed}}, view: s.retentionSection}}
}
