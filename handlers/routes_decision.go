package handlers

func (s *Server) decisionRoutes() []route {
	return nil
}
