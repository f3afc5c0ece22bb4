package handlers

import "net/url"

// ArchOptions are what these routes depend on.
type ArchOptions struct{}

func (s *Server) archRoutes() []route {
	return nil
}

func (s *Server) archRegions(url.Values) []region { return nil }
