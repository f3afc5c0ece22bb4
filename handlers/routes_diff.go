package handlers

func (s *Server) diffRoutes() []route {
	return []route{
		// One turn's files
		{get, "/turns/:turn/files", operator, s.moreFiles},
		{get, "/turns/:turn/files/:file", operator, s.fileDiff(s.turnFile)},
		{get, "/turns/:turn/files/:file/image", operator, s.fileImage(s.turnFile)},
		{post, "/api/turns/:turn/files/:file/viewed", operator, s.markViewed},
		{post, "/diff-layout", operator, switchLayout},

		// Comments
		{get, "/turns/:turn/files/:file/draft", operator, s.commentDraft},
		{get, "/turns/:turn/files/:file/comments", operator, s.placeComments},
		{get, "/api/turns/:turn/comments", operator, s.listComments},
		{post, "/api/turns/:turn/comments", operator, s.addComment},
		{post, "/api/turns/:turn/comments/send", operator, s.sendComments},
		{del, "/api/turns/:turn/comments/:comment", operator, s.deleteComment},

		// Several turns added up
		{get, "/runs/:run/diff", operator, s.spanPage},
		{get, "/runs/:run/diff/files", operator, s.moreSpanFiles},
		{get, "/runs/:run/diff/files/:file", operator, s.fileDiff(s.spanFile)},
		{get, "/runs/:run/diff/files/:file/image", operator, s.fileImage(s.spanFile)},
		{get, "/api/runs/:run/diff", operator, s.showSpan},
		{get, "/api/runs/:run/patch", operator, s.spanPatch},
	}
}
