package handlers

import "net/url"

// UsageOptions are what these routes depend on.
type UsageOptions struct{}

func (s *Server) usageRoutes() []route {
	return nil
}

func (s *Server) usageRegions(url.Values) []region { return nil }
