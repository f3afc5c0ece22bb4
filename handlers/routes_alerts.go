package handlers

import "net/url"

// AlertsOptions are what these routes depend on.
type AlertsOptions struct{}

func (s *Server) alertsRoutes() []route {
	return nil
}

func (s *Server) alertsRegions(url.Values) []region { return nil }
