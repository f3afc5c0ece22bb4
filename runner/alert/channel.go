package alert

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"viewport/runner/config"
)

const (
	queueLength = 100
	patience    = 10 * time.Second
)

// message is an alert, in the form that a webhook gets.
type message struct {
	Event string `json:"event"` // waiting, turn, finished, failed or test
	RunID string `json:"runId,omitempty"`
	Title string `json:"title"`
	Text  string `json:"message"` // Viewport's own words alone
	Link  string `json:"url"`
	Line  string `json:"text"` // all of it in one, for chat services
	path  string
}

type delivery struct {
	settings *config.Config
	message
}

// channel is one way to reach the user.
type channel struct {
	name  string
	on    func(config.Alerts) bool
	send  func(context.Context, delivery) error
	queue chan delivery
}

func (a *Alerts) startChannels() {
	a.channels = []channel{
		{"The desktop notification", func(s config.Alerts) bool { return !s.NoDesktop }, a.notify, make(chan delivery, queueLength)},
		{"The post to the URL", func(s config.Alerts) bool { return s.URL != "" }, a.post, make(chan delivery, queueLength)},
	}
	for _, c := range a.channels {
		a.workers.Go(func() {
			for {
				select {
				case <-a.ctx.Done():
					return
				case d := <-c.queue:
					a.deliver(c, d)
				}
			}
		})
	}
}

func (a *Alerts) send(settings *config.Config, m message) {
	for _, c := range a.channels {
		if !c.on(settings.Alerts) {
			continue
		}
		select {
		case c.queue <- delivery{settings, m}:
		default:
			a.report(c.name, errors.New("it is too slow, so an alert was dropped"))
		}
	}
}

func (a *Alerts) deliver(c channel, d delivery) {
	ctx, cancel := context.WithTimeout(a.ctx, patience)
	defer cancel()
	err := c.send(ctx, d)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("there was no answer within %s", patience)
	}
	a.report(c.name, err)
}

func (a *Alerts) notify(ctx context.Context, d delivery) error {
	args := notifyCommand(runtime.GOOS, d.Title, d.Text+" "+a.runs.URL+d.path)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.WaitDelay = time.Second
	return withOutput(cmd.CombinedOutput())
}

// notifyCommand passes text as arguments, never as script. Only the title holds outside text: a body may be read as markup.
func notifyCommand(system, title, body string) []string {
	if system == "darwin" {
		return []string{"osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run", title, body}
	}
	return []string{"notify-send", "--app-name=Viewport", "--", title, body}
}

func withOutput(output []byte, err error) error {
	if output = bytes.TrimSpace(output); err != nil && len(output) > 0 {
		return fmt.Errorf("%.300s (%w)", output, err)
	}
	return err
}

func (a *Alerts) post(ctx context.Context, d delivery) error {
	// Pairing saves the phone's address; a flag does not.
	d.Link = cmp.Or(d.settings.Mobile.Address(), a.runs.Config.Mobile.Address(), a.runs.URL) + d.path
	request, err := d.request(ctx)
	if err != nil {
		return err
	}
	// Following a redirect would turn the post into a GET, which looks like success.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // without the URL, which is a secret
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

func (d delivery) request(ctx context.Context) (*http.Request, error) {
	settings := d.settings.Alerts
	address, err := url.Parse(settings.URL)
	if err != nil {
		return nil, err
	}
	body, header := []byte(d.Text), http.Header{
		"Content-Type": {"text/plain; charset=utf-8"}, "Title": {mime.BEncoding.Encode("UTF-8", d.Title)}, "Click": {d.Link},
	}
	if settings.Format == config.Webhook || settings.Format == "" && !strings.Contains(address.Hostname(), config.Ntfy) {
		// Chat services read these characters as mentions and links.
		d.Line = strings.NewReplacer("<", "", ">", "", "@", "").Replace(d.Title) + ": " + d.Text + " " + d.Link
		header = http.Header{"Content-Type": {"application/json"}}
		if body, err = json.Marshal(d.message); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, settings.URL, bytes.NewReader(body))
	if err == nil {
		request.Header, request.Close = header, true
	}
	return request, err
}
