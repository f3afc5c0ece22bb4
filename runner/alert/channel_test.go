package alert

import (
	"slices"
	"strings"
	"testing"

	"viewport/runner/config"
)

func TestTextIsNeverPartOfAScript(t *testing.T) {
	const title = `Codex in " & (do shell script "id") & "`
	for _, system := range []string{"darwin", "linux"} {
		args := notifyCommand(system, title, "body")
		fixed, text := args[:len(args)-2], args[len(args)-2:]
		if !slices.Equal(text, []string{title, "body"}) || strings.Contains(strings.Join(fixed, " "), "Codex") {
			t.Errorf("%s: %q", system, args)
		}
	}
}

func TestFormatFollowsTheHostUnlessChosen(t *testing.T) {
	for settings, wantNtfy := range map[config.Alerts]bool{
		{URL: "https://ntfy.example/topic"}:                         true,
		{URL: "https://hooks.example/ntfy"}:                         false,
		{URL: "https://push.example/topic", Format: config.Ntfy}:    true,
		{URL: "https://ntfy.example/topic", Format: config.Webhook}: false,
	} {
		request, err := delivery{&config.Config{Alerts: settings}, message{Link: "link"}}.request(t.Context())
		if err != nil || (request.Header.Get("Click") == "link") != wantNtfy {
			t.Errorf("%+v: got %v, %v", settings, request, err)
		}
	}
}
