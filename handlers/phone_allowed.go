package handlers

import (
	"net/url"
	"slices"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
)

// PhoneRoutes lists the routes of the table that a paired phone may use. Any other is closed to it.
func PhoneRoutes() []string {
	return []string{
		// Pages
		"GET /", "GET /inbox", "GET /rail", "GET /live", "GET /title", "GET /search", "GET /help/:page?", "GET /static/*",
		"GET /runs/:run", "GET /runs/:run/turns", "GET /turns/:turn",

		// Watching
		"GET /api/inbox", "GET /api/runs", "GET /api/runs/:run", "GET /api/runs/:run/events", "GET /api/runs/:run/terminal",
		"GET /api/runs/:run/transcript", "GET /api/runs/:run/recording", "GET /api/runs/:run/screen", "GET /api/runs/:run/context",
		"GET /api/runs/:run/worktree", "GET /api/search", "GET /runs/:run/frame",
		"GET /runs/:run/calls", "GET /runs/:run/calls/:call", "GET /api/runs/:run/calls", "GET /api/runs/:run/usage",
		"GET /api/runs/:run/trace", "GET /api/runs/:run/inspection",

		// Reviewing
		"GET /api/runs/:run/turns", "POST /api/runs/:run/turns", "GET /api/turns/:turn", "GET /api/turns/:turn/patch",
		"GET /turns/:turn/files", "GET /turns/:turn/files/:file", "GET /turns/:turn/files/:file/image",
		"POST /api/turns/:turn/files/:file/viewed", "POST /diff-layout",
		"GET /turns/:turn/files/:file/draft", "GET /turns/:turn/files/:file/comments", "GET /api/turns/:turn/comments",
		"POST /api/turns/:turn/comments", "POST /api/turns/:turn/comments/send", "DELETE /api/turns/:turn/comments/:comment",
		"GET /runs/:run/diff", "GET /runs/:run/diff/files", "GET /runs/:run/diff/files/:file", "GET /runs/:run/diff/files/:file/image",
		"GET /api/runs/:run/diff", "GET /api/runs/:run/patch",

		// Imports and architecture
		"GET /turns/:turn/files/:file/imports", "GET /turns/:turn/covered/:file/imports", "GET /runs/:run/diff/files/:file/imports",
		"GET /runs/:run/architecture", "GET /api/architecture",

		// Evidence
		"GET /runs/:run/evidence", "GET /runs/:run/pins", "GET /pins/:pin", "GET /api/runs/:run/pins", "POST /api/runs/:run/pins",
		"PUT /api/pins/:pin", "DELETE /api/pins/:pin", "POST /api/pins/:pin/artifacts",
		"GET /api/artifacts/:artifact", "DELETE /api/artifacts/:artifact",
		"GET /runs/:run/summary", "GET /api/runs/:run/summary", "GET /api/runs/:run/report", "GET /api/runs/:run/bundle",

		// Deciding
		"GET /api/runs/:run/decisions", "POST /api/runs/:run/approve", "POST /api/runs/:run/reject",
		"POST /api/turns/:turn/approve", "POST /api/turns/:turn/reject", "POST /api/turns/:turn/reopen",
		"POST /api/turns/:turn/undo", "POST /api/turns/:turn/redo", "POST /approve/:task", "POST /reject/:task",
		"GET /turns/:turn/covered", "GET /turns/:turn/covered/:file", "GET /turns/:turn/covered/:file/image",
		"GET /approvals/:approval/diff", "GET /approvals/:approval/editor",
		"GET /api/approvals", "GET /api/approvals/:approval", "POST /api/approvals/:approval",

		// Steering
		"GET /runs/:run/steers", "GET /api/runs/:run/steers", "POST /api/runs/:run/steers",
		"POST /api/steers/:steer/cancel", "POST /api/steers/:steer/resend",
		"POST /api/runs/:run/key", "POST /api/runs/:run/input", "POST /api/runs/:run/resize",
		"POST /api/runs/:run/pause", "POST /api/runs/:run/resume", "POST /api/runs/:run/kill",

		// Starting what the user has saved
		"GET /api/launch-presets", "POST /api/launch-presets/:id/runs",
	}
}

// phoneMayWatch reports whether a stream's query is that of a page which phones have. Else it would be a way into the others.
func phoneMayWatch(query url.Values) bool {
	for key := range query {
		if !slices.Contains([]string{"viewer", "page", "run", "after", "only", "of"}, key) {
			return false
		}
	}
	return slices.Contains([]string{"", "inbox", "calls"}, query.Get("page"))
}

func desktopOnly(*fiber.Ctx) error {
	return models.Forbidden.Errorf("desktop_only", "A paired phone cannot do this. Use Viewport on your computer.")
}
