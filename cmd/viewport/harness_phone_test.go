package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"viewport/runner/phone"
)

// tailnet stands in for `tailscale serve`: a TLS proxy to the world's phone listener that sets the same headers.
type tailnet struct {
	*world
	host string // that phones ask for
	port atomic.Int64
}

func (w *world) tailnet() *tailnet {
	w.t.Helper()
	n := &tailnet{world: w}
	proxy := httptest.NewUnstartedServer(&httputil.ReverseProxy{
		ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", fmt.Sprint("127.0.0.1:", n.port.Load())
			for pair := range slices.Chunk(servedHeaders(r.In.Host), 2) {
				r.Out.Header.Set(pair[0], pair[1])
			}
		},
	})
	proxy.EnableHTTP2, proxy.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	proxy.StartTLS()
	w.t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	n.host = fmt.Sprint("box.localhost:", proxy.Listener.Addr().(*net.TCPAddr).Port)
	n.port.Store(int64(n.offer().Port))
	return n
}

func servedHeaders(host string) []string {
	return []string{
		"Host", host, "X-Forwarded-Host", host, "X-Forwarded-For", "100.64.0.2", "X-Forwarded-Proto", "https",
		"Tailscale-User-Login", "ada@example.com", "Tailscale-User-Name", "Ada",
	}
}

func (n *tailnet) url() string      { return "https://" + n.host }
func (n *tailnet) listener() string { return fmt.Sprint("http://127.0.0.1:", n.port.Load()) }

func (n *tailnet) offer() phone.Pairing {
	n.t.Helper()
	return decode[phone.Pairing](n.t, n.ok("POST", "/api/pairings", object{"url": n.url(), "port": 0}))
}

// ask makes a request to the phone listener as the proxy would pass it on.
func (n *tailnet) ask(method, path string, body any, headers ...string) answer {
	n.t.Helper()
	return send(n.t, method, n.listener()+path, body, append(servedHeaders(n.host), headers...)...)
}

// pair gives the header that a newly paired device sends.
func (n *tailnet) pair(name string) []string {
	n.t.Helper()
	paired := n.ask("POST", "/pair", object{"code": n.offer().Code, "name": name})
	if paired.status != 200 {
		n.t.Fatalf("pairing: %d %s", paired.status, paired.body)
	}
	return []string{"Authorization", "Bearer " + decode[struct{ Token string }](n.t, paired.body).Token}
}

// pairedTab pairs a phone-sized browser by the QR code's link, which leaves it in the inbox.
func (n *tailnet) pairedTab() *tab {
	n.t.Helper()
	b := newBrowser(n.t, chromedp.IgnoreCertErrors)
	b.asPhone()
	b.visit(n.offer().URL)
	b.fill("[name=name]", "Ada's phone")
	b.shoot("pair")
	b.click(".pair .primary")
	b.awaitText("h1", "Inbox")
	return b
}

// follow goes to another page of the same site.
func (b *tab) follow(path string) {
	b.t.Helper()
	b.visit(eval[string](b, "location.origin") + path)
}

func (b *tab) steer(text string) {
	b.t.Helper()
	b.fill("#composer textarea", text)
	b.click("#composer button.end")
	b.await(`document.querySelector("#composer textarea").value == ""`)
}

// deciders lists a run's decisions as "action subject by device".
func (r testRun) deciders() string {
	r.t.Helper()
	var list []string
	for _, d := range decode[struct {
		Decisions []struct{ Action, Subject, Device string }
	}](r.t, r.ok("GET", r.api("/decisions"), nil)).Decisions {
		list = append(list, d.Action+" "+d.Subject+" by "+d.Device)
	}
	return strings.Join(list, ", ")
}

func wantStatus(t testing.TB, what string, got answer, status int) {
	t.Helper()
	if got.status != status {
		t.Errorf("%s: got %d %.300s, want %d", what, got.status, got.body, status)
	}
}
