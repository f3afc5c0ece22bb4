package handlers

import (
	"slices"

	"github.com/gofiber/fiber/v2"
)

const get, post, put, del = fiber.MethodGet, fiber.MethodPost, fiber.MethodPut, fiber.MethodDelete

type route struct {
	method, path string
	access       access
	handle       fiber.Handler
}

func (s *Server) routes() []route {
	return slices.Concat([]route{
		// Pages and their fragments
		{get, "/", operator, s.homePage},
		{get, "/runs/:run", operator, s.runPage},
		{get, "/runs/:run/turns", operator, s.earlierTurns},
		{get, "/turns/:turn", operator, s.turnPage},
		{get, "/rail", operator, s.olderRuns},
		{get, "/live", operator, s.livePage},
		{get, "/settings", operator, s.settingsPage},
		{get, "/help/:page?", operator, s.helpPage},
		{get, "/static/*", operator, s.asset},

		// Server
		{get, "/api/health", anyRun, s.health},
		{post, "/api/shutdown", operator, s.shutdown},

		// Runs
		{get, "/api/runs", operator, s.listRuns},
		{post, "/api/runs", operator, s.startRun},
		{get, "/api/runs/:run", ownRun, s.showRun},
		{del, "/api/runs/:run", operator, s.deleteRun},
		{get, "/api/runs/:run/events", operator, s.runEvents},
		{get, "/api/runs/:run/terminal", operator, s.runTerminal},
		{get, "/api/runs/:run/transcript", operator, s.runTranscript},
		{get, "/api/runs/:run/recording", operator, s.runRecording},
		{post, "/api/runs/:run/kill", operator, s.killRun},
		{post, "/api/runs/:run/pause", operator, s.pauseRun},
		{post, "/api/runs/:run/resume", operator, s.resumeRun},
		{post, "/api/runs/:run/signal", operator, s.signalRun},
		{post, "/api/runs/:run/resize", operator, s.resizeRun},
		{post, "/api/runs/:run/input", operator, s.writeRun},
		{post, "/api/runs/:run/key", operator, s.pressKey},

		// Turns
		{get, "/api/runs/:run/turns", operator, s.listTurns},
		{post, "/api/runs/:run/turns", operator, s.cutTurn},
		{get, "/api/turns/:turn", operator, s.showTurn},
		{get, "/api/turns/:turn/patch", operator, s.turnPatch},
	}, s.decisionRoutes(), s.diffRoutes(), s.approvalRoutes(), s.steerRoutes(), s.evidenceRoutes(),
		s.inboxRoutes(), s.phoneRoutes(), s.launcherRoutes(), s.connectRoutes(), s.usageRoutes(), s.ptcRoutes(), s.alertsRoutes(), s.reportRoutes(),
		s.analysisRoutes())
}

// Routes lists the table as "METHOD path", for the checks that must cover all of it.
func Routes() (list []string) {
	for _, r := range new(Server).routes() {
		list = append(list, r.method+" "+r.path)
	}
	return list
}
