package main

import (
	"bufio"
	"fmt"
	"image/png"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"viewport/handlers"
	"viewport/models"
)

func TestPhoneListenerRefusesEveryRouteToAllButPairedDevices(t *testing.T) {
	w := servedWorld(t)
	run, n := w.start("cat"), w.tailnet()
	paired, revoked := n.pair("kept"), n.pair("lost")
	w.ok("DELETE", "/api/devices/2", nil)
	desktopCookie, _, _ := strings.Cut(w.call("GET", "/?token="+w.server().Token, nil).header.Get("Set-Cookie"), ";")
	pairing := []string{"GET /pair", "POST /pair", "GET /app/manifest.json"}
	for _, stranger := range []struct {
		status        int
		code          string
		headers, also []string
	}{
		{401, "unpaired", nil, nil},
		{401, "unpaired", revoked, nil},
		{401, "unpaired", []string{"Authorization", "Bearer " + w.server().Token}, nil},
		{401, "unpaired", []string{"Cookie", desktopCookie}, nil},
		{421, "bad_host", []string{"Host", "localhost"}, pairing},
		{421, "bad_host", append([]string{"Host", strings.TrimPrefix(n.listener(), "http://")}, paired...), pairing},
		{403, "funnel", append([]string{"Tailscale-Funnel-Request", "?1"}, paired...), pairing},
		{403, "bad_origin", append([]string{"Origin", "https://other.localhost"}, paired...), pairing},
	} {
		for _, route := range append(everyRoute(run), stranger.also...) {
			method, path, _ := strings.Cut(route, " ")
			wantRefusal(t, n.ask(method, path, temptingBody, stranger.headers...), stranger.status, stranger.code)
		}
	}
	wantUntouched(t, run)
	wantRefusal(t, w.call("GET", "/api/runs", nil, paired...), 401, "bad_token")
	page := n.ask("GET", "/runs/"+run.id, nil, "Accept", "text/html")
	wantStatus(t, "an unpaired browser", page, 401)
	wantText(t, page.body, "Pair this device", "amounts to a shell")
}

func TestAPhoneHasOnlyTheListedRoutes(t *testing.T) {
	w := servedWorld(t)
	run, n := w.start("cat"), w.tailnet()
	paired, table := n.pair("phone"), handlers.Routes()
	for _, route := range handlers.PhoneRoutes() {
		wantEqual(t, route+" is in the table", slices.Contains(table, route), true)
	}
	for _, route := range []string{"POST /api/runs", "POST /runs", "POST /api/launch-presets", "POST /api/shutdown", "POST /api/pairings", "GET /settings", "DELETE /api/devices/:device"} {
		wantEqual(t, route+" is in the table, and closed", slices.Contains(table, route) && !slices.Contains(handlers.PhoneRoutes(), route), true)
	}
	for i, route := range everyRoute(run)[1:] {
		if method, path, _ := strings.Cut(route, " "); !slices.Contains(handlers.PhoneRoutes(), table[i]) {
			wantRefusal(t, n.ask(method, path, temptingBody, paired...), 403, "desktop_only")
		}
	}
	wantRefusal(t, n.ask("GET", "/live?page=settings", nil, paired...), 403, "desktop_only")
	wantUntouched(t, run)
	for _, action := range []string{"/pause", "/resume", "/kill"} {
		wantEqual(t, action, n.ask("POST", run.api(action), nil, paired...).status/100, 2)
	}
	run.awaitEnd()
}

func TestARunCannotPairOrActAsAPhone(t *testing.T) {
	needCurl(t)
	w := servedWorld(t)
	other, n := w.start("cat"), w.tailnet()
	options := fmt.Sprintf("-H 'Host: %s' -H 'Authorization: %s'", n.host, n.pair("phone")[1])
	routes, code := append(everyRoute(other), "POST /pair"), n.offer().Code
	w.write("../try.sh", strings.ReplaceAll(curlEach(n.listener(), routes, options), temptingBody, "code="+code))
	stdout, _, _ := w.try("", "run", "--", "sh", "../try.sh")
	wantEqual(t, "the answers", stdout, "403 "+strings.Join(routes, "\n403 ")+"\n")
	stdout, stderr, _ := w.try("", "run", "--", "viewport", "pair")
	wantText(t, stdout+stderr, "inside run")
	wantStatus(t, "the same code from outside", n.ask("POST", "/pair", "code="+code), 200)
}

func TestDevicesOutliveARestartAndRevokingEndsTheirStreams(t *testing.T) {
	w := servedWorld(t)
	run, n := w.start("cat"), w.tailnet()
	paired := n.ask("POST", "/pair", object{"code": n.offer().Code, "name": "Desktop"})
	cookie, attributes, _ := strings.Cut(paired.header.Get("Set-Cookie"), ";")
	wantText(t, cookie+strings.ToLower(attributes), "__Host-", "httponly", "secure", "samesite=lax")
	kept := n.pair("kept")
	w.viewport("restart")
	wantText(t, w.ok("GET", "/api/devices", nil), `"name":"Desktop 2"`)
	stored := w.sh("cat ../../data/viewport.sqlite* ../../data/config.json ../../data/server.log")
	wantEqual(t, "the token is stored", strings.Contains(stored, decode[struct{ Token string }](t, paired.body).Token), false)

	var streams []io.Reader
	for _, path := range []string{"/live?page=inbox", run.api("/events")} {
		stream := open(t, "GET", n.listener()+path, nil, "Host", n.host, "Cookie", cookie)
		defer stream.Body.Close()
		wantEqual(t, path, stream.StatusCode, 200)
		streams = append(streams, stream.Body)
	}
	goesOn := open(t, "GET", n.listener()+"/live", nil, append(kept, "Host", n.host)...)
	defer goesOn.Body.Close()
	w.ok("DELETE", "/api/devices/1", nil)
	for _, stream := range streams {
		_, err := io.Copy(io.Discard, stream)
		wantEqual(t, "the end of the stream", err, io.ErrUnexpectedEOF)
	}
	wantRefusal(t, w.call("DELETE", "/api/devices/1", nil), 404, "not_found")
	later := w.start("cat")
	for lines := bufio.NewReader(goesOn.Body); ; {
		line, err := lines.ReadString('\n')
		if must(t, err); strings.Contains(line, later.id) {
			break
		}
	}
}

func TestPairAsksTailscaleAndSaysWhatIsLeft(t *testing.T) {
	w := newWorld(t)
	_, stderr, _ := w.try("", "pair", "--mobile-port=0")
	wantText(t, stderr, "no tailscale command", "--mobile-url")
	_, stderr, _ = w.try("", "pair", "--mobile-url=box/x")
	wantText(t, stderr, "https://box.example.ts.net")

	w.write("../../bin/tailscale", "#!/bin/sh\ncat \"$HOME/$1.json\"\n")
	must(t, os.Chmod(w.path("../../bin/tailscale"), 0o755))
	w.write("../status.json", `{"BackendState":"NeedsLogin"}`)
	_, stderr, _ = w.try("", "pair", "--mobile-port=0")
	wantText(t, stderr, "NeedsLogin", "tailscale up")

	w.write("../status.json", `{"BackendState":"Running","Self":{"DNSName":"box.tail1234.ts.net."}}`)
	w.write("../serve.json", `null`)
	said := w.viewport("pair", "--mobile-port=0")
	saved, err := w.data.Saved()
	must(t, err)
	port := *saved.Mobile.Port
	wantText(t, said, "▀", "open https://box.tail1234.ts.net on", fmt.Sprint("tailscale serve --bg ", port), "amounts to a shell")
	code := regexp.MustCompile(`\w{4}-\w{4}`).FindString(said)
	wantStatus(t, "the printed code", send(t, "POST", fmt.Sprint("http://127.0.0.1:", port, "/pair"), object{"code": code}, servedHeaders("box.tail1234.ts.net")...), 200)

	site := func(target int) string {
		return fmt.Sprintf(`"Web":{"box.tail1234.ts.net:443":{"Handlers":{"/":{"Proxy":"http://127.0.0.1:%d"}}}}`, target)
	}
	for served, want := range map[string]string{
		site(w.server().Port): "leads to the desktop port",
		site(1):               fmt.Sprint("--https=8443 ", port),
		`"Foreground":{"a":{"AllowFunnel":{"box.tail1234.ts.net:443":true},` + site(port) + `}}`: "Funnel is on",
		fmt.Sprintf(`"TCP":{"2222":{"TCPForward":"127.0.0.1:%d"}}`, w.server().Port):             "raw TCP forward",
	} {
		w.write("../serve.json", "{"+served+"}")
		wantText(t, w.viewport("pair"), want)
	}
	w.write("../serve.json", "{"+site(port)+"}")
	wantEqual(t, "something is left to do", strings.Contains(w.viewport("pair"), "Left to do"), false)
}

func TestMobileFlagsOpenAnInstallableSite(t *testing.T) {
	w := newWorld(t)
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	flags := []string{"--mobile", "--mobile-url=https://Box.example:443/", fmt.Sprint("--mobile-port=", busy.Addr().(*net.TCPAddr).Port)}
	_, stderr, _ := w.try("", flags...)
	wantText(t, stderr, "Choose another port with --mobile-port")
	must(t, busy.Close())
	w.viewport(flags...)
	fetch := func(path string) string {
		return send(t, "GET", "http://"+busy.Addr().String()+path, nil, servedHeaders("box.example")...).body
	}
	wantText(t, fetch("/pair"), `rel="manifest" href="/app/manifest.json`, "apple-touch-icon")
	manifest := decode[struct {
		Display string
		Icons   []struct{ Src, Sizes string }
	}](t, fetch("/app/manifest.json"))
	wantEqual(t, "the manifest", fmt.Sprint(manifest.Display, len(manifest.Icons)), "standalone2")
	for _, icon := range manifest.Icons {
		size, err := png.DecodeConfig(strings.NewReader(fetch(icon.Src)))
		must(t, err)
		wantEqual(t, icon.Src, fmt.Sprint(size.Width, "x", size.Height), icon.Sizes)
	}
}

func TestTailscaleAtTheDesktopPortIsToldWhatToDo(t *testing.T) {
	w := servedWorld(t)
	for _, headers := range [][]string{
		servedHeaders("box.tail1234.ts.net"),
		servedHeaders(fmt.Sprint("localhost:", w.server().Port)),
		{"Host", "box.tail1234.ts.net", "X-Forwarded-Host", "box.tail1234.ts.net"},
	} {
		page := w.call("GET", "/", nil, append(headers, "Accept", "text/html")...)
		wantStatus(t, "the page", page, 421)
		wantText(t, page.body, "<h1", "viewport pair", "tailscale serve --bg 3334")
	}
}

func TestTwoPhonesDecidingAtOnceGiveOneDecision(t *testing.T) {
	w := servedWorld(t)
	run, n := w.scripted(), w.tailnet()
	names, devices := []string{"Ada", "Bo"}, [][]string{n.pair("Ada"), n.pair("Bo")}
	race := func(paths [2]string, bodies [2]object) (winner string) {
		statuses := [2]chan int{make(chan int, 1), make(chan int, 1)}
		for i := range statuses {
			go func() { statuses[i] <- n.ask("POST", paths[i], bodies[i], devices[i]...).status }()
		}
		got := []int{<-statuses[0], <-statuses[1]}
		if !slices.Equal(slices.Sorted(slices.Values(got)), []int{200, 409}) {
			t.Fatalf("the answers were %v", got)
		}
		return names[slices.Index(got, 200)]
	}
	run.prompt("write a.txt a", "ask shell true")
	approval := w.awaitApproval("true")
	ruling := object{"decision": "allow", "digest": approval.Digest}
	first := race([2]string{approvalPath(approval), approvalPath(approval)}, [2]object{ruling, ruling})
	run.awaitTurn(1)
	verdict := object{"digest": w.inbox().Reviews[0].Digest}
	second := race([2]string{run.api("/approve"), run.api("/reject")}, [2]object{verdict, verdict})
	action := map[string]string{"Ada": "approve", "Bo": "reject"}[second]
	wantEqual(t, "the record", run.deciders(), fmt.Sprintf("allow %s by %s, %s turn 1 by %s", approval.Subject, first, action, second))
	steer := decode[models.Steer](t, n.ask("POST", run.api("/steers"), object{"text": "say hi"}, devices[1]...).body)
	wantEqual(t, "the steer's device", steer.Device, "Bo")
}
