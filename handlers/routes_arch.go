package handlers

import (
	"net/url"

	"viewport/runner/arch/imports"
)

// ArchOptions are what these routes depend on.
type ArchOptions struct {
	Imports *imports.Analyzer
}

func (s *Server) archRoutes() []route {
	return nil
}

func (s *Server) archRegions(url.Values) []region { return nil }
