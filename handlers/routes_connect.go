package handlers

import (
	"net/url"

	"github.com/a-h/templ"

	"viewport/runner/diffviewer"
	"viewport/runner/feed"
	"viewport/views"
)

// ConnectOptions are what these routes depend on.
type ConnectOptions struct {
	DiffViewer *diffviewer.Protocol
}

func (s *Server) connectRoutes() []route {
	return []route{
		{post, "/api/sessions", operator, s.followSession},
		{get, "/api/sidecars", operator, s.showSidecars},
		{post, "/api/sidecars/workspaces", operator, s.changeWorkspaces((*diffviewer.Protocol).AddWorkspace)},
		{del, "/api/sidecars/workspaces", operator, s.changeWorkspaces((*diffviewer.Protocol).RemoveWorkspace)},

		// DiffViewer's protocol
		{post, "/event", anyRun, s.reportEdit},
		{post, "/turn-end", anyRun, s.reportTurnEnd},
		{post, "/steer", operator, s.steerSession},
		{get, "/stream", operator, s.streamTurns},
	}
}

func (s *Server) connectRegions(query url.Values) []region {
	if query.Get("page") != "settings" {
		return nil
	}
	return []region{{id: "workspaces", on: []feed.Topic{{Kind: diffviewer.Changed}}, view: func() (templ.Component, error) {
		state, err := s.DiffViewer.State()
		return views.WorkspaceSettings(state), err
	}}}
}
