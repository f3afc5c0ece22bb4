package handlers

import "net/url"

// ActionsOptions are what these routes depend on.
type ActionsOptions struct{}

func (s *Server) actionsRoutes() []route {
	return nil
}

func (s *Server) actionsRegions(url.Values) []region { return nil }
