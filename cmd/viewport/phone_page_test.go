package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"viewport/handlers"
)

// drag moves a finger across the screen from a point on an element, by each of the offsets in turn, and lifts it.
func (b *tab) drag(selector string, startX float64, offsets ...[2]float64) {
	b.t.Helper()
	eval[bool](b, "!"+visible(selector)+`[0].scrollIntoView({block: "center"})`)
	b.awaitFrames(5) // a touch lands on what was last drawn
	at := &input.TouchPoint{X: startX, Y: eval[float64](b, visible(selector)+"[0].getBoundingClientRect().y + 10")}
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
		must(b.t, err)
		b.awaitFrames(1)
	}
	touch("touchStart", at)
	for _, offset := range offsets {
		for range 10 {
			at.X, at.Y = at.X+offset[0]/10, at.Y+offset[1]/10
			touch("touchMove", at)
		}
	}
	touch("touchEnd")
}

func (b *tab) awaitFrames(count int) {
	b.t.Helper()
	eval[bool](b, "(async () => { for (let i = 0; i < "+js(count)+"; i++) await new Promise(requestAnimationFrame); return true })()")
}

func TestOnlyASwipeSwipes(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted("--name", "Idempotent checkout")
	run.turn("write api/checkout.go $'package api\\n\\n// "+strings.Repeat("long ", 14)+"\\nfunc Pay() {}'", "shell seq 60 > list.txt", "say Done.")
	b := w.tailnet().pairedTab()
	quiet := func(after string) {
		t.Helper()
		b.awaitText(".diff", "func Pay")
		b.awaitFrames(30)
		if got := run.deciders(); got != "" {
			t.Fatalf("after %s: %s", after, got)
		}
	}
	quiet("loading")
	wantEqual(t, "the stops of a card that is still loading", eval[float64](b, `(e => {
		document.body.append(e); const stops = e.scrollWidth / e.clientWidth; e.remove(); return stops })(document.querySelector(".swipe").cloneNode())`), 2)
	b.follow("/runs/" + run.id)
	eval[bool](b, "!setTimeout(() => history.back())")
	b.awaitText("h1", "Inbox")
	quiet("going back")
	b.drag(".batch h2", 200, [2]float64{8, -200})
	b.await(`document.getElementById("inbox").scrollTop > 0`)
	quiet("scrolling")
	b.do(chromedp.EmulateViewport(844, 390, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulateLandscape))
	quiet("rotating")
	b.asPhone()
	quiet("rotating back")
	b.drag(".batch h2", 100, [2]float64{120, 0}, [2]float64{-120, 0}, [2]float64{0, 1})
	quiet("a drag out and back")
	b.click(".batch .rejecting summary")
	b.fill(".batch [name=reason]", "a draft")
	run.turn("write second.txt two")
	b.awaitText(".batch h2", "turns 1 to 2")
	quiet("a swap")
	wantEqual(t, "the draft", eval[string](b, visible(".batch [name=reason]")+`.map(e => e.value).join()`), "a draft")

	b.drag(".batch .l", 40, [2]float64{320, 0})
	b.awaitText(".decided", "Approved turns 1 to 2")
	b.awaitText("#inbox", "Nothing waits")
	run.turn("write third.txt three")
	b.awaitText(".batch h2", "turn 3")
	b.drag(".batch .prompt", 360, [2]float64{-320, 0})
	b.awaitText(".decided", "Rejected turn 3")
	wantEqual(t, "the record", run.deciders(), "approve turn 1 by Ada's phone, approve turn 2 by Ada's phone, reject turn 3 by Ada's phone")
}

func TestASwipedCardNeverDecidesTheNext(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	run.turn("write a.txt one")
	b := w.tailnet().pairedTab()
	b.awaitText(".diff", "one")
	eval[bool](b, `!document.addEventListener("htmx:before:request", e => e.target.matches(".swipe-pane i") && (window.fired = (window.fired ?? 0) + 1, e.preventDefault()))`)
	b.drag(".batch h2", 40, [2]float64{320, 0})
	b.await("window.fired == 1")
	run.turn("write b.txt two")
	b.awaitText(".diff", "two")
	b.awaitFrames(30)
	wantEqual(t, "the swipes, and the card's offset", eval[string](b, `window.fired + " " + document.querySelector(".swipe").scrollLeft`), "1 0")
}

// offered lists the requests that a page's visible controls make.
func (b *tab) offered() []string {
	b.t.Helper()
	return eval[[]string](b, `Object.entries({href: "GET", "hx-get": "GET", "hx-post": "POST", "hx-put": "PUT", "hx-delete": "DELETE"}).flatMap(([name, method]) =>
		[...document.body.querySelectorAll("[" + name + "]:not(use)")].filter(e => e.checkVisibility())
			.map(e => method + " " + new URL(e.getAttribute(name), location).pathname))`)
}

func TestAPhonesPagesOfferOnlyWhatItCanDo(t *testing.T) {
	w := servedWorld(t)
	ended := w.detach("--worktree", "--", "sh", "-c", "echo needle | cat - > a.txt; echo needle")
	ended.awaitTurn(1)
	ended.awaitEnd()
	run := w.scripted("--name", "Idempotent checkout")
	run.turn("write api/checkout.go $'package api\\n\\nfunc Pay() {}'", "write web/pay.tsx pay", "shell true", "say It pays once now.")
	run.prompt("ask shell ls -l")
	b := w.tailnet().pairedTab()
	b.awaitText(".ask", "ls -l")
	b.awaitText(".diff", "func Pay")
	b.shoot("inbox-phone")
	b.setScheme("dark")
	b.click(".batch .rejecting summary")
	b.shoot("inbox-phone-dark")
	b.allowCard("ls -l")
	b.awaitGone(".ask")
	b.follow("/runs/" + run.id)
	b.steer("say from afar")
	run.awaitOutput("from afar")

	w.ok("POST", presetsAPI, object{"name": "Greet", "command": "echo from a preset", "cwd": w.project})
	b.follow("/")
	b.shoot("home-phone")
	b.click("#start-presets button")
	b.awaitScreen("from a preset")

	var allowed []*regexp.Regexp
	for _, route := range handlers.PhoneRoutes() {
		pattern := strings.NewReplacer("/:page?", "(/.+)?", "*", ".+").Replace(route)
		allowed = append(allowed, regexp.MustCompile("^"+regexp.MustCompile(`:\w+`).ReplaceAllString(pattern, "[^/]+")+"$"))
	}
	b.do(chromedp.EmulateViewport(1100, 800, chromedp.EmulateTouch)) // a tablet shows the most
	for path, ready := range map[string]string{
		"/": "#runs", "/inbox": ".diff .l", "/runs/" + run.id: ".xterm-rows", "/runs/" + ended.id: "#worktree h2",
		"/search?q=needle": "main", "/runs/" + run.id + "/calls": "main", "/runs/" + run.id + "/diff": ".file", "/runs/" + run.id + "/evidence?eventId=1": "main",
	} {
		b.follow(path)
		b.await(visible(ready) + ".length")
		for _, request := range b.offered() {
			if !slices.ContainsFunc(allowed, func(route *regexp.Regexp) bool { return route.MatchString(request) }) {
				t.Errorf("%s offers %s", path, request)
			}
		}
		b.await(`fetch(document.getElementById("live").getAttribute("hx-sse:connect")).then(r => (r.body.cancel(), window.streams = r.ok)) && window.streams`)
	}
}

func TestPairingByTypedCodeAndRevokingInSettings(t *testing.T) {
	w := servedWorld(t)
	n := w.tailnet()
	w.scripted().turn("write api/a.go one", "shell true")
	desktop := w.browse("/inbox")
	desktop.awaitText(".diff", "one")
	desktop.shoot("inbox-desktop")
	desktop.follow("/settings")
	desktop.click("#pair")
	desktop.awaitText("dialog", "amounts to a shell")
	desktop.shoot("pairing")

	b := newBrowser(t, chromedp.IgnoreCertErrors)
	b.asPhone()
	b.visit(n.url())
	b.fill("[name=code]", "0000-0000")
	b.click(".pair .primary")
	b.awaitText(".pair .bad", "The code is wrong")
	b.fill("[name=code]", strings.ToLower(desktop.texts("#pairing-code")[0]))
	b.fill("[name=name]", "<b>Bo</b>")
	b.click(".pair .primary")
	b.awaitText(".batch", "Review turn 1")

	desktop.click("dialog [aria-label=Close]")
	desktop.awaitText(".device", "<b>Bo</b>")
	desktop.shoot("devices")
	desktop.click(".device .bad")
	desktop.awaitGone(".device")
	b.awaitText("h1", "Pair this device")
}
