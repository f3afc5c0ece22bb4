package handlers

import "net/url"

// ConnectOptions are what these routes depend on.
type ConnectOptions struct{}

func (s *Server) connectRoutes() []route {
	return nil
}

func (s *Server) connectRegions(url.Values) []region { return nil }
