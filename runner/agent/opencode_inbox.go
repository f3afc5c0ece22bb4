package agent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
)

// Inbox is where a session takes prompts over HTTP.
type Inbox struct {
	address *url.URL
	body    func(text string) []byte
}

// Post hands text to the session as one prompt.
func (i *Inbox) Post(ctx context.Context, text string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, i.address.String(), bytes.NewReader(i.body(text)))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close() // the status says it all
	if response.StatusCode != http.StatusNoContent {
		return fmt.Errorf("%s answered %s", i.address.Host, response.Status)
	}
	return nil
}

// opencodeNoServer is what OpenCode gives as its address when it listens nowhere.
const opencodeNoServer = "http://localhost:4096/"

// Inbox is nil unless OPENCODE_SERVER_URL has the port of the very process that reported ev. OpenCode's
// processes share their sessions, so another one would take the prompt too, and work on it unseen.
func (opencode) Inbox(ev Event, getenv func(string) string) *Inbox {
	server, err := url.Parse(getenv("OPENCODE_SERVER_URL"))
	own, ownErr := url.Parse(ev.Server)
	if err != nil || ownErr != nil || ev.Server == opencodeNoServer || own.Port() == "" || own.Port() != server.Port() || ev.Mode == "" {
		return nil
	}
	address := server.JoinPath("session", url.PathEscape(ev.SessionID), "prompt_async")
	address.RawQuery = url.Values{"directory": {ev.Cwd}}.Encode()
	if password := getenv("OPENCODE_SERVER_PASSWORD"); password != "" {
		address.User = url.UserPassword(cmp.Or(getenv("OPENCODE_SERVER_USERNAME"), "opencode"), password)
	}
	type part struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	return &Inbox{address, func(text string) []byte {
		return encode(struct {
			Mode  string `json:"agent"` // without it, a session in plan mode goes back to one that can write
			Parts []part `json:"parts"`
		}{ev.Mode, []part{{"text", text}}})
	}}
}
