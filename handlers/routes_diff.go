package handlers

func (s *Server) diffRoutes() []route {
	return []route{
		{get, "/turns/:turn/files", operator, s.moreFiles},
		{get, "/turns/:turn/files/:file", operator, s.fileDiff},
	}
}
