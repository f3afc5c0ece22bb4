package handlers

import "net/url"

// PhoneOptions are what these routes depend on.
type PhoneOptions struct{}

func (s *Server) phoneRoutes() []route {
	return nil
}

func (s *Server) phoneRegions(url.Values) []region { return nil }
