package handlers

import (
	"net/url"

	"github.com/a-h/templ"

	"viewport/runner/feed"
	"viewport/runner/launcher"
	"viewport/views"
)

// LauncherOptions are what these routes depend on.
type LauncherOptions struct{ Launcher *launcher.Launcher }

func (s *Server) launcherRoutes() []route {
	return []route{
		{post, "/runs", operator, s.submitLauncher},
		{get, "/runs/:run/rename", operator, s.renameDialog},
		{get, "/runs/:run/rerun", operator, s.repeatDialog(s.Launcher.PlanRerun)},
		{get, "/runs/:run/resume-session", operator, s.repeatDialog(s.Launcher.PlanResume)},
		{get, "/settings/presets/:preset?", operator, s.presetDialog},

		{get, "/api/agents", operator, s.listAgents},
		{post, "/api/agents/:agent/runs", operator, s.startAgent},
		{get, "/api/workspaces", operator, s.listWorkspaces},
		{post, "/api/runs/:run/rename", operator, s.renameRun},
		{post, "/api/runs/:run/rerun", operator, s.repeatRun(s.Launcher.PlanRerun)},
		{post, "/api/runs/:run/resume-session", operator, s.repeatRun(s.Launcher.PlanResume)},

		{get, "/api/launch-presets", operator, s.listPresets},
		{post, "/api/launch-presets", operator, s.addPreset},
		{put, "/api/launch-presets/:id", operator, s.updatePreset},
		{del, "/api/launch-presets/:id", operator, s.deletePreset},
		{post, "/api/launch-presets/:id/runs", operator, s.startPreset},

		{get, "/api/settings/general", operator, s.showGeneral},
		{put, "/api/settings/general", operator, s.changeGeneral},
	}
}

// launcherRegions tick, so that an edit of a file by hand shows too.
func (s *Server) launcherRegions(query url.Values) []region {
	if query.Get("page") != "settings" {
		return nil
	}
	return []region{{id: "presets", on: []feed.Topic{{Kind: launcher.PresetsChanged}}, ticks: true, view: func() (templ.Component, error) {
		presets, problem := s.Launcher.Presets.List()
		return views.PresetSettings(s.Launcher.Presets.Path, presets, problem), nil
	}}, {id: "general", on: []feed.Topic{{Kind: launcher.GeneralChanged}}, ticks: true, view: func() (templ.Component, error) {
		return views.GeneralSettings(s.Launcher.General()), nil
	}}}
}
