package handlers

func (s *Server) steerRoutes() []route {
	return []route{{post, "/api/runs/:run/submit", operator, s.submitText}}
}
