package handlers

func (s *Server) steerRoutes() []route {
	return []route{
		{get, "/runs/:run/steers", operator, s.steerHistory},
		{get, "/api/runs/:run/steers", operator, s.listSteers},
		{post, "/api/runs/:run/steers", operator, s.addSteer},
		{post, "/api/steers/:steer/cancel", operator, s.cancelSteer},
		{post, "/api/steers/:steer/resend", operator, s.resendSteer},
	}
}
