package agenttest

import (
	"net/http"
	"strings"
)

// Served is how many replies the model has given.
type Served struct {
	// Main are those in a conversation. Side are the others, as for a title or a choice of model.
	Main, Side int64
}

// Served counts the model's replies so far.
func (m *Model) Served() Served {
	main := int64(len(m.Requests()))
	return Served{Main: main, Side: m.replies.Load() - main}
}

func (m *Model) countReply(r *http.Request) {
	for _, path := range []string{"/messages", "/responses", "/chat/completions", "enerateContent"} {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, path) {
			m.replies.Add(1)
		}
	}
}
