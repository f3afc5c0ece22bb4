package handlers

import (
	"net/url"

	"viewport/runner/arch/imports"
	"viewport/runner/structure"
)

// ArchOptions are what these routes depend on.
type ArchOptions struct {
	Imports   *imports.Analyzer
	Structure *structure.Structure
}

func (s *Server) archRoutes() []route {
	return []route{
		{get, "/arch", operator, s.showImports},
		{get, "/turns/:turn/files/:file/imports", operator, s.fileImports(s.turnFile)},
		{get, "/runs/:run/diff/files/:file/imports", operator, s.fileImports(s.spanFile)},
		{get, "/turns/:turn/covered/:file/imports", operator, s.fileImports(s.coveredFile)},

		{get, "/api/architecture", operator, s.showArchitecture},
		{get, "/runs/:run/architecture", operator, s.architecturePage},
	}
}

func (s *Server) archRegions(url.Values) []region { return nil }
