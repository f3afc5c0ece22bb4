package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// tab is a page in Chromium, 1440x900. A script error or a breach of the content policy in it fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// newBrowser starts Chromium, and gives its first tab.
func newBrowser(t *testing.T, options ...chromedp.ExecAllocatorOption) *tab {
	t.Helper()
	var program string
	for _, name := range []string{"google-chrome", "chromium-browser", "chromium"} {
		if path, err := exec.LookPath(name); err == nil {
			program = path
		}
	}
	if program == "" && os.Getenv("CI") == "true" {
		t.Fatal("Chromium is not on PATH, and CI must run the browser tests")
	} else if program == "" {
		t.Skip("Chromium is not on PATH, so this browser test is skipped")
	}
	home, err := os.MkdirTemp("", "chromium-")
	must(t, err)
	options = append(options, chromedp.DefaultExecAllocatorOptions[:]...)
	options = append(options, chromedp.ExecPath(program), chromedp.UserDataDir(home), chromedp.Env("HOME="+home), chromedp.DisableGPU,
		chromedp.WindowSize(1440, 900), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(func() {
		cancel()
		os.RemoveAll(home)
	})
	return (&tab{t: t, ctx: ctx}).newTab()
}

func (b *tab) newTab(options ...chromedp.ContextOption) *tab {
	b.t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx, options...)
	opened := &tab{t: b.t, ctx: ctx}
	must(b.t, chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)))
	var watching sync.WaitGroup
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || strings.Contains(message.Text, "Content Security Policy")) {
				b.t.Errorf("in the page: %s", message.Text)
			}
		}
	})
	b.t.Cleanup(func() {
		if b.t.Failed() {
			opened.shoot("failed-" + filepath.Base(b.t.Name()))
		}
		cancel()
		watching.Wait()
	})
	return opened
}

// browse opens a page of the world's server in a new browser.
func (w *world) browse(path string) *tab {
	w.t.Helper()
	b := newBrowser(w.t)
	b.visit(w.server().URL() + path)
	return b
}

func (r testRun) browse() *tab {
	r.t.Helper()
	return r.world.browse("/runs/" + r.id)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) visit(url string) { b.t.Helper(); b.do(chromedp.Navigate(url)) }

// asPhone makes the tab a 390x844 touch screen.
func (b *tab) asPhone() {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

func (b *tab) setScheme(lightOrDark string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: lightOrDark}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	must(b.t, err)
}

// toFront shows this tab, and hides the others of its window.
func (b *tab) toFront() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, page.BringToFront, struct{}{})
	must(b.t, err)
}

// js quotes a value for a script.
func js(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// eval gives the value of an expression, once any promise has settled.
func eval[T any](b *tab, expression string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

// await waits for an expression to be true, through any navigation.
func (b *tab) await(expression string) {
	b.t.Helper()
	eventually(b.t, expression, func() bool {
		holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("!!("+expression+")"))
		return holds
	})
}

func visible(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%s)].filter(e => e.checkVisibility())", js(selector))
}

// texts gives the text of each visible element that a selector matches.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return eval[[]string](b, visible(selector)+".map(e => e.textContent)")
}

// awaitText waits until a visible element that a selector matches holds some text.
func (b *tab) awaitText(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`%s.some(e => e.textContent.replace(/\s+/g, " ").includes(%s))`, visible(selector), js(text)))
}

func (b *tab) awaitGone(selector string) { b.t.Helper(); b.await(visible(selector) + ".length == 0") }

// click clicks the first visible match with the mouse, once the page has loaded and the match has stopped moving.
func (b *tab) click(selector string) {
	b.t.Helper()
	var at []float64
	eventually(b.t, selector+" to hold still", func() bool {
		at, _ = chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](fmt.Sprintf(`(async () => {
			const centre = () => {
				const e = %s[0];
				if (!e || document.readyState != "complete" || document.querySelector(".htmx-request:not(#live)")) return [];
				e.scrollIntoView({block: "nearest"});
				const r = e.getBoundingClientRect();
				return [r.x + r.width / 2, r.y + r.height / 2];
			};
			const first = centre();
			for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
			return String(first) == String(centre()) ? first : [];
		})()`, visible(selector)), chromedp.EvalAwaitPromise))
		return len(at) == 2
	})
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// press types keys into whatever has the focus.
func (b *tab) press(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	for _, key := range keys {
		// The text rides on the key-down, as from a keyboard. Sent apart, it would be typed even where the page took the key.
		events := kb.Encode(key)
		if len(events) == 3 {
			events[0].Text = events[1].Text
			events = slices.Delete(events, 1, 2)
		}
		for _, event := range events {
			chromedp.KeyModifiers(modifiers...)(event)
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event)
			must(b.t, err)
		}
	}
}

// fill replaces a field's text, and leaves the focus in it.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.click(selector)
	eval[bool](b, fmt.Sprintf(`(document.activeElement.select(), document.execCommand("insertText", false, %s))`, js(text)))
}

// screenText is what xterm.js shows.
func (b *tab) screenText() string {
	b.t.Helper()
	rows := b.texts(".xterm-rows > div")
	for i, row := range rows {
		rows[i] = strings.TrimRight(strings.ReplaceAll(row, "\u00a0", " "), " ")
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}

func (b *tab) awaitScreen(text string) { b.t.Helper(); b.awaitText(".xterm-rows", text) }

// shoot saves a screenshot in the folder that VIEWPORT_SCREENSHOTS names, if it is set.
func (b *tab) shoot(name string) {
	dir := os.Getenv("VIEWPORT_SCREENSHOTS")
	if dir == "" {
		return
	}
	image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+".png"), image, 0o644)
	}
	if err != nil {
		b.t.Log("no screenshot:", err)
	}
}
