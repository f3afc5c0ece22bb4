package handlers

import "net/url"

// PtcOptions are what these routes depend on.
type PtcOptions struct{}

func (s *Server) ptcRoutes() []route {
	return nil
}

func (s *Server) ptcRegions(url.Values) []region { return nil }
