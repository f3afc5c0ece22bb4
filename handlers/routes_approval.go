package handlers

func (s *Server) approvalRoutes() []route {
	return nil
}
