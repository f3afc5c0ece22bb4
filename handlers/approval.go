package handlers

func (s *Server) approvalRegions(string) []region { return nil }
