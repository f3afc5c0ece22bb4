package main

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func (b *tab) allowCard(text string) {
	b.t.Helper()
	b.awaitText(".ask", text)
	b.click(".ask-choice .primary")
}

func (b *tab) denyCard(text, reason string) {
	b.t.Helper()
	b.awaitText(".ask", text)
	b.click(".ask [for$=deny]")
	b.fill(".ask [name=reason]", reason)
	b.press(kb.Enter)
}

func (b *tab) editCard(text string) {
	b.t.Helper()
	b.awaitText(".ask", text)
	b.click(".ask [for$=edit]")
}

func TestApprovalCardsAreAnsweredInThePage(t *testing.T) {
	w := servedWorld(t)
	w.write("cart.go", "package cart\n\nfunc Total() int {\n\treturn 0\n}\n")
	run := w.scripted()
	b := run.browse()
	run.prompt("ask shell touch '<b>allowed'", "ask shell $'touch denied #\\u202e'", "ask shell touch proposed",
		`ask edit cart.go $'\treturn 0' $'\tlog()\n\treturn 1'`, "question 'Which colour?' Red Blue")
	b.awaitText(".ask", "touch '<b>allowed'")
	b.shoot("ask-command")
	b.allowCard("allowed")
	b.denyCard("touch denied #<U+202E>", "not today")
	run.awaitOutput("not today")
	b.editCard("touch proposed")
	b.fill(".ask textarea", "touch edited")
	b.shoot("ask-command-edit")
	b.click(".ask-edit .primary")

	b.awaitText(".ask .l.add", "return 1")
	b.setScheme("dark")
	b.shoot("ask-diff")
	b.setScheme("light")
	b.asPhone()
	b.await(`getComputedStyle(document.querySelector(".switch label:has([value=review])"), "::after").content.includes("Needs you")`)
	b.shoot("ask-phone-terminal")
	b.click(".switch label:has([value=review])")
	b.shoot("ask-phone-diff")
	b.editCard("cart.go")
	b.click(".ask [name=accept-2]")
	b.fill(".ask [name=text-3]", "\treturn 2")
	run.post("/pause", nil)
	b.awaitText("#status", "Paused")
	run.post("/resume", nil)
	b.awaitText("#status", "Needs you")
	b.shoot("ask-phone-edit")
	b.click(".ask-edit .primary")

	b.awaitText(".ask", "Which colour?")
	b.click(".ask-choice .primary")
	b.awaitText(".ask .outcome", "needs an answer")
	b.click(".ask [value=Blue]")
	b.shoot("ask-phone-question")
	b.click(".ask-choice .primary")
	run.awaitOutput("Answered: Blue")
	b.awaitGone(".ask")
	wantEqual(t, "files", w.sh("echo *"), "<b>allowed README.md cart.go edited\n")
	wantEqual(t, "the edited file", w.read("cart.go"), "package cart\n\nfunc Total() int {\n\treturn 2\n}\n")
}

func TestApprovalShowsALongDiffWhole(t *testing.T) {
	w := servedWorld(t)
	w.sh("seq 3500 > long.txt")
	run := w.scripted("--review")
	b := run.browse()
	run.prompt("write long.txt last")
	b.click(".ask .more")
	b.awaitText(".ask .l.del", "3299")
	b.click(".ask .more")
	b.awaitText(".ask .l.add", "last")
	wantEqual(t, "removed lines", strings.Join(b.texts(".ask .l.del"), ""), w.read("long.txt"))
	wantEqual(t, "Edit buttons", len(b.texts(".ask [for$=edit]")), 0)
}
