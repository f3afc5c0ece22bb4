package handlers

func (s *Server) approvalRoutes() []route {
	return []route{
		{get, "/approvals/:approval/diff", operator, s.approvalDiff},
		{get, "/approvals/:approval/editor", operator, s.approvalEditor},
		{get, "/api/approvals", operator, s.listApprovals},
		{get, "/api/approvals/:approval", operator, s.showApproval},
		{post, "/api/approvals/:approval", operator, s.answerApproval},
	}
}
