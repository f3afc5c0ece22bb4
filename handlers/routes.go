package handlers

import (
	"github.com/gofiber/fiber/v2"

	"viewport/runner/diffviewer"
)

const get, post, put, del = fiber.MethodGet, fiber.MethodPost, fiber.MethodPut, fiber.MethodDelete

type route struct {
	method, path string
	access       access
	handle       fiber.Handler
}

func (s *Server) routes() []route {
	return []route{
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

		// Decisions, undo and worktrees
		{get, "/title", operator, s.pollTitle},
		{get, "/api/runs/:run/decisions", operator, s.listDecisions},
		{post, "/api/turns/:turn/approve", operator, onTurn(s, s.Review.Approve)},
		{post, "/api/turns/:turn/reject", operator, onTurn(s, s.Review.Reject)},
		{post, "/api/turns/:turn/reopen", operator, onTurn(s, s.reopen)},
		{post, "/api/turns/:turn/undo", operator, onTurn(s, s.Review.Undo)},
		{post, "/api/turns/:turn/redo", operator, onTurn(s, s.Review.Redo)},
		{post, "/approve/:task", operator, onFoundTurn(s, s.turnOfTask, s.Review.Approve)},
		{post, "/reject/:task", operator, onFoundTurn(s, s.turnOfTask, s.Review.Reject)},
		{get, "/turns/:turn/covered", operator, s.moreCoveredFiles},
		{get, "/turns/:turn/covered/:file", operator, s.fileDiff(s.coveredFile)},
		{get, "/turns/:turn/covered/:file/image", operator, s.fileImage(s.coveredFile)},
		{get, "/api/runs/:run/worktree", operator, s.showWorktree},
		{post, "/api/runs/:run/worktree/ready", operator, s.worktreeReady},
		{post, "/api/runs/:run/worktree/commit", operator, s.commitWorktree},
		{post, "/api/runs/:run/worktree/merge", operator, s.mergeWorktree},
		{post, "/api/runs/:run/worktree/remove", operator, s.removeWorktree},

		// Diffs and comments
		// One turn's files
		{get, "/turns/:turn/files", operator, s.moreFiles},
		{get, "/turns/:turn/files/:file", operator, s.fileDiff(s.turnFile)},
		{get, "/turns/:turn/files/:file/image", operator, s.fileImage(s.turnFile)},
		{post, "/api/turns/:turn/files/:file/viewed", operator, s.markViewed},
		{post, "/diff-layout", operator, switchLayout},
		// Comments
		{get, "/turns/:turn/files/:file/draft", operator, s.commentDraft},
		{get, "/turns/:turn/files/:file/comments", operator, s.placeComments},
		{get, "/api/turns/:turn/comments", operator, s.listComments},
		{post, "/api/turns/:turn/comments", operator, s.addComment},
		{post, "/api/turns/:turn/comments/send", operator, s.sendComments},
		{del, "/api/turns/:turn/comments/:comment", operator, s.deleteComment},
		// Several turns added up
		{get, "/runs/:run/diff", operator, s.spanPage},
		{get, "/runs/:run/diff/files", operator, s.moreSpanFiles},
		{get, "/runs/:run/diff/files/:file", operator, s.fileDiff(s.spanFile)},
		{get, "/runs/:run/diff/files/:file/image", operator, s.fileImage(s.spanFile)},
		{get, "/api/runs/:run/diff", operator, s.showSpan},
		{get, "/api/runs/:run/patch", operator, s.spanPatch},

		// Approvals
		{get, "/approvals/:approval/diff", operator, s.approvalDiff},
		{get, "/approvals/:approval/editor", operator, s.approvalEditor},
		{get, "/api/approvals", operator, s.listApprovals},
		{get, "/api/approvals/:approval", operator, s.showApproval},
		{post, "/api/approvals/:approval", operator, s.answerApproval},

		// Steering
		{get, "/runs/:run/steers", operator, s.steerHistory},
		{get, "/api/runs/:run/steers", operator, s.listSteers},
		{post, "/api/runs/:run/steers", operator, s.addSteer},
		{post, "/api/steers/:steer/cancel", operator, s.cancelSteer},
		{post, "/api/steers/:steer/resend", operator, s.resendSteer},

		// The inbox
		{get, "/inbox", operator, s.inboxPage},
		{get, "/api/inbox", operator, s.showInbox},
		{post, "/api/runs/:run/approve", operator, s.onBatch(s.Review.ApproveBatch)},
		{post, "/api/runs/:run/reject", operator, s.onBatch(s.Review.RejectBatch)},

		// Phones
		{post, "/api/pairings", operator, s.offerPairing},
		{get, "/api/devices", operator, s.listDevices},
		{del, "/api/devices/:device", operator, s.revokeDevice},

		// Alerts
		{get, "/api/alerts", operator, s.showAlerts},
		{put, "/api/alerts", operator, s.saveAlerts},
		{post, "/api/alerts/test", operator, s.testAlerts},

		// Search, pins and replay
		{get, "/search", operator, s.awaited(s.searchPage)},
		{get, "/runs/:run/evidence", operator, s.awaited(s.evidencePage)},
		{get, "/runs/:run/pins", operator, s.earlierPins},
		{get, "/runs/:run/frame", operator, s.awaited(s.replayFrame)},
		{get, "/pins/:pin", operator, s.awaited(s.pinPage)},
		{get, "/api/search", operator, s.awaited(s.search)},
		{get, "/api/runs/:run/context", operator, s.awaited(s.runContext)},
		{get, "/api/runs/:run/screen", operator, s.awaited(s.runScreen)},
		{get, "/api/runs/:run/pins", ownRun, s.listPins},
		{post, "/api/runs/:run/pins", ownRun, s.addPin},
		{put, "/api/pins/:pin", operator, s.notePin},
		{del, "/api/pins/:pin", operator, s.removePin},
		{post, "/api/pins/:pin/artifacts", operator, s.attach},
		{get, "/api/artifacts/:artifact", operator, s.showArtifact},
		{del, "/api/artifacts/:artifact", operator, s.detach},

		// Reports and retention
		{get, "/runs/:run/summary", operator, s.awaited(s.summaryPage)},
		{get, "/api/runs/:run/summary", operator, s.awaited(s.runSummary)},
		{get, "/api/runs/:run/report", operator, s.awaited(s.runReport)},
		{get, "/api/runs/:run/bundle", operator, s.awaited(s.runBundle)},
		{get, "/api/retention", operator, s.showRetention},
		{put, "/api/retention", operator, s.setRetention},

		// Launching and settings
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

		// Outside sessions
		{post, "/api/sessions", operator, s.followSession},
		{get, "/api/sidecars", operator, s.showSidecars},
		{post, "/api/sidecars/workspaces", operator, s.changeWorkspaces((*diffviewer.Protocol).AddWorkspace)},
		{del, "/api/sidecars/workspaces", operator, s.changeWorkspaces((*diffviewer.Protocol).RemoveWorkspace)},
		// DiffViewer's protocol
		{post, "/event", anyRun, s.reportEdit},
		{post, "/turn-end", anyRun, s.reportTurnEnd},
		{post, "/steer", operator, s.steerSession},
		{get, "/stream", operator, s.streamTurns},

		// Calls and usage
		{get, "/runs/:run/calls", operator, s.callsPage},
		{get, "/runs/:run/calls/:call", operator, s.toolUseDetail},
		{get, "/usage", operator, s.usagePage},
		{get, "/api/runs/:run/calls", operator, s.listCalls},
		{get, "/api/runs/:run/usage", operator, s.runUsage},
		{get, "/api/usage", operator, s.allUsage},
		{get, "/api/prices", operator, s.listPrices},
		{put, "/api/prices", operator, s.setPrice},
		{del, "/api/prices", operator, s.removePrice},

		// PtcRunner
		{get, "/ptc", operator, s.ptcPage},
		{get, "/ptc/traces", operator, s.olderTraces},
		{get, "/api/ptc/projects", operator, s.listProjects},
		{post, "/api/ptc/projects", operator, s.addProject},
		{del, "/api/ptc/projects", operator, s.removeProject},
		{get, "/api/runs/:run/trace", operator, s.showTrace},
		{get, "/api/runs/:run/inspection", operator, s.awaited(s.inspectTrace)},
		{post, "/api/runs/:run/repl", operator, s.evaluateOnTrace},
		// PtcRunner's live protocol
		{post, reportPath + ":id", anyRun, s.reportLive},
		{get, "/api/live/runs", operator, s.listLive},
		{get, "/api/live/stream", operator, s.streamLive},
		{post, "/api/live/launch", operator, s.launchPtc},

		// The analysis console
		{get, "/runs/:run/analysis", operator, s.analysisPage},
		{get, "/api/runs/:run/analysis", operator, s.showAnalysis},
		{post, "/api/runs/:run/analysis", operator, s.awaited(s.analyseRun)},
		{post, "/api/runs/:run/analysis/freeze", operator, s.awaited(s.freezeRun)},

		// Imports and architecture
		{get, "/arch", operator, s.showImports},
		{get, "/turns/:turn/files/:file/imports", operator, s.fileImports(s.turnFile)},
		{get, "/runs/:run/diff/files/:file/imports", operator, s.fileImports(s.spanFile)},
		{get, "/turns/:turn/covered/:file/imports", operator, s.fileImports(s.coveredFile)},
		{get, "/api/architecture", operator, s.showArchitecture},
		{get, "/runs/:run/architecture", operator, s.architecturePage},
	}
}

// Routes lists the table as "METHOD path", for the checks that must cover all of it.
func Routes() (list []string) {
	for _, r := range new(Server).routes() {
		list = append(list, r.method+" "+r.path)
	}
	return list
}
