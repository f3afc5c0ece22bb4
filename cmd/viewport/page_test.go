package main

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestAgentIsStartedSteeredAndReviewedInThePage(t *testing.T) {
	w := servedWorld(t)
	w.start("exit 1").awaitEnd()
	b := w.browse("/")
	b.fill("[name=command]", "viewport scripted-agent")
	b.fill("[name=cwd]", "~/nowhere")
	b.click("#launcher .primary")
	b.awaitText("#launch-outcome", "no such file")
	b.shoot("home")
	b.fill("[name=cwd]", "~/shop")
	b.press(kb.Enter)
	b.awaitText("#status", "Idle")
	b.awaitScreen("Scripted")

	b.fill("#composer textarea", "write api/cart.go $'package api\\n\\nfunc Total() int { return 0 }'\nshell echo '<b>sale</b>' >> README.md")
	b.press(kb.Enter, chromedp.ModifierCtrl)
	b.awaitText(".turn[data-state=closed] .l.add", "<b>sale</b>")
	wantEqual(t, "files", strings.Join(b.texts(".file > summary code"), ","), "README.md,api/cart.go")
	b.await(`document.querySelector("#composer textarea").value == ""`)

	b.fill("#composer textarea", "a draft")
	b.click("#terminal")
	b.press("edit api/cart.go 'return 0' 'return 1'")
	b.press(kb.Enter, chromedp.ModifierShift)
	b.press("say done\r")
	b.awaitText(".turn[data-state=closed] .l.add", "return 1")
	wantEqual(t, "the second prompt", w.newest().awaitTurn(2).Prompt, "edit api/cart.go 'return 0' 'return 1'\nsay done")
	wantEqual(t, "the draft", eval[string](b, `document.querySelector("#composer textarea").value`), "a draft")
	b.awaitText(".turn .l.add", "<b>sale</b>")
	b.shoot("run-light")
	b.setScheme("dark")
	b.shoot("run-dark")
	b.asPhone()
	b.shoot("run-phone")
}
