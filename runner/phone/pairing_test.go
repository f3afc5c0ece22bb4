package phone

import (
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/config"
	"viewport/runner/feed"
)

func TestCodesAreSingleUseShortLivedAndRateLimited(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	dir := config.Dir(t.TempDir())
	db, err := models.Open(dir.Join("test.sqlite"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	runs := &runner.Runner{Options: runner.Options{DB: db, Feed: &feed.Feed{}, Config: &config.Config{Dir: dir}}}
	p, now := New(runs, 0, func(listener net.Listener) { listener.Close() }), models.Now()
	p.now = func() time.Time { return now }
	offer := func() string {
		pairing, err := p.Offer(t.Context(), Setup{URL: "https://box.example", Port: new(0)})
		if err != nil {
			t.Fatal(err)
		}
		return pairing.Code
	}
	try := func(what, code, name, want string) {
		t.Helper()
		_, err := p.Pair(code, name)
		if refusal, ok := errors.AsType[*models.Error](err); ok && refusal.Code != want || !ok && (err != nil || want != "") {
			t.Errorf("%s: got %v, want %q", what, err, want)
		}
	}

	try("no code before any offer", "", "", "bad_code")
	replaced, code := offer(), offer()
	try("a replaced code", replaced, "", "bad_code")
	try("a long name", code, strings.Repeat("n", maxName+1), "bad_name")
	try("a loosely typed code", strings.NewReplacer("-", " ", "0", "o", "1", "l").Replace(strings.ToLower(code)), "", "")
	try("a used code", code, "", "bad_code")
	code = offer()
	now = now.Add(codeLife)
	try("an old code", code, "", "bad_code")

	now, code = now.Add(missWindow), ""
	for range maxMisses {
		code = offer()
		try("a guess", "guess", "", "bad_code")
	}
	try("the right code after too many guesses", code, "", "too_many_tries")
	now = now.Add(missWindow)
	try("the right code a minute later", code, "", "")
}
