package main

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"viewport/runner/config"
)

func TestBusyPortSaysWhoHasIt(t *testing.T) {
	other, w := servedWorld(t), newWorld(t)
	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	for port, occupant := range map[int]string{
		other.server().Port:                          fmt.Sprintf("another Viewport, with the data folder %q", other.data),
		stranger.Listener.Addr().(*net.TCPAddr).Port: "something other than Viewport",
	} {
		for _, command := range [][]string{{}, {"serve"}} {
			_, stderr, code := w.try("", append(command, fmt.Sprint("--port=", port))...)
			wantEqual(t, "the exit code", code, 1)
			wantText(t, stderr, fmt.Sprint("port ", port), occupant)
		}
	}
}

func TestBusyDefaultPortIsPassedOver(t *testing.T) {
	if busy, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", config.DefaultPort)); err == nil {
		defer busy.Close() // and otherwise it is busy already
	}
	w := servedWorld(t, "VIEWPORT_PORT=")
	if port := w.server().Port; port == config.DefaultPort {
		t.Errorf("it claims port %d", port)
	}
	wantText(t, w.ok("GET", "/api/health", nil), `"runner":"pty"`)
}

func TestManyStartsGiveOneServer(t *testing.T) {
	w := newWorld(t)
	urls := make([]string, 4)
	var starts sync.WaitGroup
	for i := range urls {
		starts.Go(func() { urls[i], _, _ = w.try("") })
	}
	starts.Wait()
	wantEqual(t, "the addresses", strings.Join(slices.Compact(urls), ""), w.server().URL()+"\n")
	_, stderr, _ := w.try("", "serve")
	wantText(t, stderr, "already running at "+w.server().URL())
}

func TestServeRunsUntilInterruptedAndLeavesRunsGoing(t *testing.T) {
	w := newWorld(t)
	term := w.terminal(binary, "serve")
	term.await("http://127.0.0.1:")
	run := w.start("cat")
	term.send("\x03")
	wantEqual(t, "the exit code", term.wait(), 0)
	w.viewport()
	run.post("/input", object{"data": "alive\n"})
	run.awaitOutput("alive\r\nalive")
}

func TestDataFolderIsPrivateAndMayBeDeep(t *testing.T) {
	w := newWorld(t)
	w.data = config.Dir(w.data.Join(strings.Repeat("a long name with ?#% in it ", 6)))
	w.env = append(w.env, "VIEWPORT_DATA_DIR="+string(w.data))
	run := w.scripted()
	wantEqual(t, "the files", filesOf(run.turn("write a.txt a")), "added write a.txt")
	must(t, filepath.WalkDir(string(w.data), func(path string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	}))
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	for _, bad := range []struct{ env, file, cause string }{
		{"VIEWPORT_PORT=http", "", `VIEWPORT_PORT is "http"`},
		{"VIEWPORT_PORT=70000", "", "from 0 to 65535"},
		{"X=", "{\n\"maxRuns\": 3,\n}", "line 3"},
		{"X=", `{"requireTokens": true}`, "requireTokens"},
	} {
		w := newWorld(t, bad.env)
		w.write("../../data/config.json", bad.file)
		_, stderr, code := w.try("")
		wantEqual(t, "the exit code", code, 1)
		wantText(t, stderr, bad.cause)
	}
}

func TestOpenOverSSHPrintsATunnel(t *testing.T) {
	w := servedWorld(t, "SSH_CONNECTION=192.0.2.1 50000 192.0.2.2 2222")
	run, server := w.start("true"), w.server()
	wantText(t, w.viewport("open", run.id), fmt.Sprintf("ssh -L %d:127.0.0.1:%[1]d -N -p 2222 ", server.Port), "@192.0.2.2\n",
		server.URL()+"/runs/"+run.id+"?token="+server.Token)
}

func TestOpenKeepsTheTokenOffTheBrowsersCommandLine(t *testing.T) {
	w := newWorld(t)
	w.write("../../data/config.json", `{"requireToken": true}`)
	w.write("../browser", "#!/bin/sh\nprintf %s \"$1\" >../link.new && mv ../link.new ../link\n")
	must(t, os.Chmod(w.path("../browser"), 0o755))
	w.env = append(w.env, "BROWSER="+w.path("../browser"))
	w.viewport("open")
	eventually(t, "the browser", func() bool { return w.exists("../link") })
	link, err := url.Parse(w.read("../link"))
	must(t, err)
	if strings.Contains(link.String(), w.server().Token) {
		t.Errorf("the browser was given %s", link)
	}
	wantEqual(t, "the link", send(t, "GET", link.String(), nil).status, 303)
	wantEqual(t, "its ticket as a token", w.call("GET", "/api/runs", nil, "X-Viewport-Token", link.Query().Get("token")).status, 401)
}

func TestServerOutlivesTheProgramThatGoRunBuilt(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir ../go-build1 && cp " + binary + " ../go-build1/viewport && ../go-build1/viewport && rm -r ../go-build1")
	wantEqual(t, "the files", filesOf(w.scripted().turn("write a.txt a")), "added write a.txt")
}
