package main

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"viewport/models"
)

// alertSink is a server that takes alerts, and notes each as a line.
type alertSink struct {
	*httptest.Server
	t     *testing.T
	mu    sync.Mutex
	posts []string
}

func newAlertSink(t *testing.T) *alertSink {
	sink := &alertSink{t: t}
	sink.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		title, _ := new(mime.WordDecoder).DecodeHeader(r.Header.Get("Title"))
		sink.mu.Lock()
		sink.posts = append(sink.posts, fmt.Sprint(title, "|", r.Header.Get("Click"), "|", string(body)))
		sink.mu.Unlock()
		switch r.URL.Path {
		case "/broken":
			w.WriteHeader(http.StatusBadGateway)
		case "/slow":
			<-r.Context().Done()
		}
	}))
	t.Cleanup(func() { sink.CloseClientConnections(); sink.Close() })
	return sink
}

// await gives all posts, once there is one with this text.
func (s *alertSink) await(text string) (posts []string) {
	s.t.Helper()
	eventually(s.t, "an alert with "+text, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		posts = slices.Clone(s.posts)
		return strings.Contains(strings.Join(posts, "\n"), text)
	})
	return posts
}

// fakeAlertPrograms puts programs on the PATH that note their arguments in the home folder.
func (w *world) fakeAlertPrograms() {
	for name, script := range map[string]string{
		"notify-send osascript":      `printf '%s\n' "$*" >> "$HOME/notified"`,
		"systemd-inhibit caffeinate": `touch "$HOME/awake"; cat; rm "$HOME/awake"`,
	} {
		for name := range strings.FieldsSeq(name) {
			must(w.t, os.WriteFile(filepath.Join(w.home, "../bin", name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
		}
	}
}

func (w *world) awaitNotified(text string) {
	w.t.Helper()
	eventually(w.t, "a notification with "+text, func() bool { return w.exists("../notified") && strings.Contains(w.read("../notified"), text) })
}

func TestAlertForEachWaitComesOnceAndHoldsNoCode(t *testing.T) {
	w, sink := servedWorld(t), newAlertSink(t)
	w.fakeAlertPrograms()
	must(t, errors.Join(os.Rename(w.project, w.project+" é$(id)"), os.Symlink(w.project+" é$(id)", w.project)))
	w.ok("PUT", "/api/alerts", object{"url": sink.URL, "format": "ntfy", "afterSeconds": 0.2})
	run := w.scripted("--name", "classified")
	run.prompt("ask shell echo classified > classified.txt")
	approval := w.awaitApproval("classified")
	sink.await("in shop é$(id)|" + w.server().URL() + "/runs/" + run.id + "?tab=changes|It is waiting for your answer.")
	w.awaitNotified("in shop é$(id) It is waiting")

	w.viewport(w.crash())
	w.ruleOn(approval, "allow")
	sink.await(fmt.Sprint("/turns/", run.awaitTurn(1).ID, "|It has ended its turn"))
	w.viewport(w.crash())
	w.start("sleep 0.3; exit 3 # classified")
	posts := sink.await("It failed: exited 3.")
	w.awaitNotified("exited 3")
	wantEqual(t, "alerts", len(posts), 3)
	wantEqual(t, "code in an alert", strings.Contains(fmt.Sprint(posts)+w.read("../notified"), "classified"), false)
}

func TestAlertSparesWhatTheUserKnows(t *testing.T) {
	w, sink := servedWorld(t), newAlertSink(t)
	w.ok("PUT", "/api/alerts", object{"url": sink.URL, "afterSeconds": 3600})
	agent := w.scripted()
	agent.prompt("ask write a.txt one")
	w.ruleOn(w.awaitApproval("a.txt"), "allow")
	killed, typed := w.start("cat"), w.start("read line; exit 1")
	for range 20 {
		w.start("true")
	}
	w.terminal(binary, "run", "--", "sh", "-c", "sleep 2.1; exit 1").wait()
	killed.post("/kill", nil)
	typed.post("/input", object{"data": "\r"})
	killed.awaitEnd()
	typed.awaitEnd()
	failed := w.start("sleep 2.1; exit 7")
	posts := sink.await(`"event":"failed"`)
	wantEqual(t, "alerts", len(posts), 1)
	wantText(t, posts[0], `"runId":"`+failed.id, "exited 7")

	// Ends that follow an alert within the delay share the next.
	for _, run := range []testRun{w.start("sleep 0.2"), w.start("sleep 0.2"), w.start("sleep 0.2; false")} {
		run.awaitEnd()
	}
	w.ok("PUT", "/api/alerts", object{"url": sink.URL, "afterSeconds": 0.1, "noTurns": true})
	wantEqual(t, "alerts", len(sink.await("3 runs have ended. Failed: 1.")), 2)
}

func TestAlertSettingsReportAndASlowURLHoldsNothingUp(t *testing.T) {
	w, sink := servedWorld(t), newAlertSink(t)
	wantRefusal(t, w.call("PUT", "/api/alerts", object{"url": "ftp://example"}), 400, "bad_settings", "http")
	b := w.browse("/settings")
	b.fill("#alerts [name=url]", sink.URL+"/broken")
	b.click("#alerts [name=turns]")
	b.click("#alerts-test")
	b.awaitText("#alerts", "502 Bad Gateway")
	b.awaitText("#alerts", "not found")
	wantText(t, w.ok("GET", "/api/alerts", nil), `"afterSeconds":30,"noTurns":true,"reports"`)
	b.shoot("alerts")
	b.asPhone()
	b.setScheme("dark")
	b.shoot("alerts-phone")

	w.fakeAlertPrograms()
	w.ok("PUT", "/api/alerts", object{"url": sink.URL + "/slow", "afterSeconds": 0.1})
	w.start("sleep 0.2; exit 4")
	sink.await("exited 4")
	w.start("sleep 0.2; exit 5")
	w.awaitNotified("exited 5")
	wantEqual(t, "posts, with one still unanswered", len(sink.await("exited 4")), 2)
	b.awaitText("#alerts", "The desktop notification worked")
}

func TestAlertKeepsTheMachineAwakeWhileAgentsWork(t *testing.T) {
	w := servedWorld(t)
	w.fakeAlertPrograms()
	w.ok("PUT", "/api/alerts", object{"keepAwake": true})
	run := w.scripted()
	awaitAwake := func(want bool) {
		eventually(t, fmt.Sprint("awake to be ", want), func() bool { return w.exists("../awake") == want })
	}
	run.prompt("await ../go")
	awaitAwake(true)
	w.write("../go", "")
	run.awaitActivity(models.Idle)
	awaitAwake(false)
	run.prompt("await ../never")
	awaitAwake(true)
	port := w.crash()
	awaitAwake(false)
	w.viewport(port)
	awaitAwake(true)
}

func TestAlertLinksToThePhonesAddress(t *testing.T) {
	w, sink := servedWorld(t), newAlertSink(t)
	tailnet := w.tailnet()
	tailnet.offer()
	w.ok("PUT", "/api/alerts", object{"url": sink.URL})
	w.ok("POST", "/api/alerts/test", nil)
	wantText(t, sink.await(`"event":"test"`)[0], `"url":"`+tailnet.url()+`/"`)
}
