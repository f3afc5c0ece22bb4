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
	}
}
