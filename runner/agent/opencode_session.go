package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// SessionInbox gives the inbox of a session that only another program has told of. It is nil unless that is one of
// OpenCode's and the environment names its server, which is asked for the session's mode.
func SessionInbox(ctx context.Context, sessionID, cwd string, getenv func(string) string) (*Inbox, error) {
	server, err := url.Parse(getenv("OPENCODE_SERVER_URL"))
	if err != nil || !strings.HasPrefix(sessionID, "ses_") {
		return nil, err
	}
	ev := Event{SessionID: sessionID, Cwd: cwd, Server: "//" + server.Host, Mode: "unknown"}
	inbox := opencode{}.Inbox(ev, getenv)
	if inbox == nil {
		return nil, nil
	}
	address := inbox.address.JoinPath("..", "message")
	address.RawQuery += "&limit=1"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var messages []struct{ Info struct{ Agent string } }
	if json.NewDecoder(io.LimitReader(response.Body, 64<<20)).Decode(&messages) != nil || len(messages) == 0 || messages[len(messages)-1].Info.Agent == "" {
		return nil, fmt.Errorf("%s answered %s, and did not tell the session's mode", address.Host, response.Status)
	}
	ev.Mode = messages[len(messages)-1].Info.Agent
	return opencode{}.Inbox(ev, getenv), nil
}
