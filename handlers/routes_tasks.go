package handlers

import "net/url"

// TasksOptions are what these routes depend on.
type TasksOptions struct{}

func (s *Server) tasksRoutes() []route {
	return nil
}

func (s *Server) tasksRegions(url.Values) []region { return nil }
