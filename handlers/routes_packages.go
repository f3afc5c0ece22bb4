package handlers

import "net/url"

// PackagesOptions are what these routes depend on.
type PackagesOptions struct{}

func (s *Server) packagesRoutes() []route {
	return nil
}

func (s *Server) packagesRegions(url.Values) []region { return nil }
