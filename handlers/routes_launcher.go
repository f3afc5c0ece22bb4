package handlers

import "net/url"

// LauncherOptions are what these routes depend on.
type LauncherOptions struct{}

func (s *Server) launcherRoutes() []route {
	return nil
}

func (s *Server) launcherRegions(url.Values) []region { return nil }
