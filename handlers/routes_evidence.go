package handlers

func (s *Server) evidenceRoutes() []route {
	return nil
}
