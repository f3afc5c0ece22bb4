package handlers

import "net/url"

// ReportOptions are what these routes depend on.
type ReportOptions struct{}

func (s *Server) reportRoutes() []route {
	return nil
}

func (s *Server) reportRegions(url.Values) []region { return nil }
