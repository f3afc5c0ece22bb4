package handlers

func (s *Server) evidenceRoutes() []route {
	return []route{
		// Pages and their fragments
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
	}
}
