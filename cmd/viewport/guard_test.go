package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"viewport/handlers"
	"viewport/models"
)

// everyRoute gives each route as "METHOD path", aimed at a run, and one that does not exist.
func everyRoute(run testRun) []string {
	routes := []string{"GET /no/such/route"}
	for _, route := range handlers.Routes() {
		route = strings.NewReplacer(":run", run.id, "*", "app.css").Replace(route)
		routes = append(routes, regexp.MustCompile(`:\w+\??`).ReplaceAllString(route, "1"))
	}
	return routes
}

func wantUntouched(t *testing.T, run testRun) {
	t.Helper()
	wantEqual(t, "the status", run.get().Status, models.Running)
	wantEqual(t, "the recording", run.recording(), "")
	wantEqual(t, "the newest run", run.newest().id, run.id)
}

const temptingBody = `{"command":"true","data":"x","text":"x","signal":"SIGKILL"}`

func TestEveryRouteRefusesStrangers(t *testing.T) {
	w := servedWorld(t)
	run, server := w.start("cat"), w.server()
	bearer, port := "Bearer "+server.Token, fmt.Sprint(":", server.Port)
	for _, stranger := range []struct {
		status  int
		code    string
		headers []string
	}{
		{421, "bad_host", []string{"Host", "rebound.example" + port, "Authorization", bearer}},
		{421, "bad_host", []string{"Host", "localhost:1", "X-Forwarded-Host", "localhost" + port}},
		{421, "bad_host", []string{"Host", "localhost"}},
		{403, "bad_origin", []string{"Origin", "http://127.0.0.1:1", "Authorization", bearer}},
		{403, "bad_origin", []string{"Origin", "http://localhost" + port}},
		{403, "bad_origin", []string{"Origin", "null"}},
		{403, "bad_origin", []string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "image"}},
		{403, "funnel", []string{"Tailscale-Funnel-Request", "?1", "Authorization", bearer}},
		{401, "bad_token", []string{"Authorization", bearer + "x"}},
		{401, "bad_token", []string{"X-Viewport-Token", run.id + ".00"}},
		{401, "token_required", []string{"X-Forwarded-For", "192.0.2.1"}},
	} {
		for _, route := range everyRoute(run) {
			method, path, _ := strings.Cut(route, " ")
			wantRefusal(t, w.call(method, path, temptingBody, stranger.headers...), stranger.status, stranger.code)
		}
	}
	wantUntouched(t, run)
	wantEqual(t, "a link from another site", w.call("GET", "/", nil, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document").status, 200)
}

// curlEach is a script that calls every route, and prints each after its status.
func curlEach(url string, routes []string, options string) (script string) {
	for _, route := range routes {
		method, path, _ := strings.Cut(route, " ")
		script += fmt.Sprintf("curl -s -m 20 -o /dev/null -w '%%{http_code} %s\\n' -X %s %s -d '%s' '%s'\n", route, method, options, temptingBody, url+path)
	}
	return script
}

func needCurl(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("this test needs curl")
	}
}

func TestEveryRouteRefusesAnotherUser(t *testing.T) {
	if needCurl(t); os.Geteuid() != 0 {
		t.Skip("only root can act as another user")
	}
	w := servedWorld(t)
	run, server := w.start("cat"), w.server()
	cookie, _, _ := strings.Cut(w.call("GET", "/?token="+server.Token, nil).header.Get("Set-Cookie"), ";")
	asNobody := func(routes []string, options string) string {
		cmd := exec.Command("/bin/sh", "-c", curlEach(server.URL(), routes, options))
		cmd.Dir, cmd.Env = "/", []string{"PATH=" + os.Getenv("PATH")}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		out, err := cmd.Output()
		must(t, err)
		return string(out)
	}
	routes := everyRoute(run)
	for _, options := range []string{"", "-b " + cookie} {
		wantEqual(t, "the answers", asNobody(routes, options), "401 "+strings.Join(routes, "\n401 ")+"\n")
	}
	wantUntouched(t, run)
	wantEqual(t, "with the token", asNobody([]string{"GET /api/runs"}, "-H 'X-Viewport-Token: "+server.Token+"'"), "200 GET /api/runs\n")
}

func TestARunsProcessesHaveOnlyItsRights(t *testing.T) {
	needCurl(t)
	w := servedWorld(t)
	other := w.start("cat")
	cookie, _, _ := strings.Cut(w.call("GET", "/?token="+w.server().Token, nil).header.Get("Set-Cookie"), ";")
	for _, options := range []string{"", `-H "Authorization: Bearer $VIEWPORT_RUN_TOKEN"`, "-b " + cookie} {
		w.write("../try.sh", curlEach(w.server().URL(), everyRoute(other), options)+
			`curl -s -o /dev/null -w '%{http_code} itself\n' `+options+` "$VIEWPORT_URL/api/runs/$VIEWPORT_RUN_ID"`)
		stdout, _, _ := w.try("", "run", "--", "sh", "../try.sh")
		// DiffViewer's hooks are passed over in a run, and a run may report as PtcRunner does.
		wantEqual(t, "what was not forbidden", regexp.MustCompile(`403 .*\n`).ReplaceAllString(stdout, ""),
			"404 GET /no/such/route\n200 GET /api/health\n200 POST /event\n200 POST /turn-end\n400 POST /api/live/runs/1\n200 itself\n")
	}
	wantEqual(t, "the other run", other.get().Status, models.Running)
	token := w.viewport("run", "--", "sh", "-c", "echo $VIEWPORT_RUN_TOKEN")
	eventually(t, "the token of an ended run to lapse", func() bool { return w.call("GET", "/api/health", nil, "X-Viewport-Token", token).status == 401 })
}

func TestTokenIsSwappedForACookieThatOutlivesARestart(t *testing.T) {
	w := newWorld(t)
	w.write("../../data/config.json", `{"requireToken": true, "allowedHosts": ["Box.example:8443"]}`)
	w.viewport()
	token := w.viewport("token")
	wantRefusal(t, w.call("GET", "/api/runs", nil), 401, "token_required", "viewport open")
	wantRefusal(t, w.call("POST", "/api/shutdown?token="+token, nil), 401, "token_in_query")
	wantEqual(t, "a query token on the API", w.call("GET", "/api/runs?token="+token, nil, "Host", "box.example:8443").status, 200)

	swapped := w.call("GET", "//elsewhere.example/x?a=b&token="+token, nil)
	wantEqual(t, "the redirect", swapped.header.Get("Location"), "/elsewhere.example/x?a=b")
	cookie, attributes, _ := strings.Cut(swapped.header.Get("Set-Cookie"), ";")
	wantText(t, attributes, "HttpOnly", "SameSite=Lax")
	w.viewport("restart")
	page := w.call("GET", "/", nil, "Cookie", cookie)
	wantEqual(t, "the page", page.status, 200)
	wantText(t, page.header.Get("Content-Security-Policy"), "default-src 'self'", "frame-ancestors 'none'")
	_, value, _ := strings.Cut(cookie, "=")
	wantRefusal(t, w.call("GET", "/api/runs", nil, "X-Viewport-Token", value), 401, "bad_token")
	if strings.Contains(cookie+readFile(t, w.data.Join("server.log")), token) {
		t.Error("the token is in the cookie or the log")
	}
}

func TestListeningBeyondLoopbackAlwaysNeedsTheToken(t *testing.T) {
	w := newWorld(t, "VIEWPORT_HOST=0.0.0.0")
	_, stderr, _ := w.try("")
	wantText(t, stderr, "Warning")
	wantRefusal(t, w.call("GET", "/api/runs", nil), 401, "token_required")
	wantEqual(t, "with the token", w.call("GET", "/api/runs", nil, "X-Viewport-Token", w.server().Token).status, 200)
}

func TestRestartClosesAServerThatTheSettingsNoLongerOpen(t *testing.T) {
	w := newWorld(t)
	w.write("../../data/config.json", `{"host": "0.0.0.0"}`)
	url := w.viewport()
	w.viewport("restart")
	w.write("../../data/config.json", `{}`)
	wantEqual(t, "the address", w.viewport("restart"), url)
	wantEqual(t, "the host", w.server().Host, "127.0.0.1")
}
