package handlers

func (s *Server) decisionRoutes() []route {
	return []route{
		{get, "/title", operator, s.pollTitle},
		{get, "/api/runs/:run/decisions", operator, s.listDecisions},
		{post, "/api/turns/:turn/approve", operator, onTurn(s, s.Review.Approve)},
		{post, "/api/turns/:turn/reject", operator, onTurn(s, s.Review.Reject)},
		{post, "/api/turns/:turn/reopen", operator, onTurn(s, s.reopen)},
		{post, "/api/turns/:turn/undo", operator, onTurn(s, s.Review.Undo)},
		{post, "/api/turns/:turn/redo", operator, onTurn(s, s.Review.Redo)},
	}
}
