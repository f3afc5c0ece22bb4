package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"viewport/models"
)

// checkoutWorld has a long Go file, in which a first turn changes lines 45 to 47.
func checkoutWorld(t *testing.T) (testRun, models.Turn) {
	w := servedWorld(t)
	w.sh(`mkdir api; { echo 'package api'; for n in $(seq 2 41); do echo "const limit$n = $n"; done; } > api/checkout.go`)
	w.write("api/checkout.go", w.read("api/checkout.go")+`func (s *Server) checkout(r *Request) (*Order, error) {
	// A retry must not charge twice.
	log.Print("checkout")
	return s.orders.Create(r.Cart)
}
`+strings.Repeat("// filler\n", 60))
	run := w.scripted()
	return run, run.turn(`edit api/checkout.go 'return s.orders.Create(r.Cart)' $'key := r.Header.Get("Idempotency-Key")\n\n\treturn s.orders.Create(r.Cart, key)'`)
}

func TestDiffIsUnfoldedLaidOutAndMarkedViewed(t *testing.T) {
	run, turn := checkoutWorld(t)
	b := run.browse()
	b.awaitText(".l.add .s", `"Idempotency-Key"`)
	wantEqual(t, "changed words", strings.Join(b.texts(".l mark"), ""), ", key")
	wantEqual(t, "the label", strings.Join(b.texts(".file .tag"), ""), "Edit")
	copied := eval[string](b, `(getSelection().selectAllChildren(document.querySelector(".code")), getSelection().toString())`)
	wantText(t, run.read("api/checkout.go"), strings.TrimSpace(copied), "r.Cart, key")
	eval[bool](b, `(getSelection().empty(), true)`)

	b.click(`.gap [title="Show the 20 lines before"]`)
	b.awaitText(".l", "limit22 ")
	b.awaitText(".gap", "21 unchanged lines")
	const besideEachOther = `(([a, b]) => a.y == b.y && a.x < b.x)([...document.querySelectorAll(".l.del, .l.add:has(mark)")].map(e => e.getBoundingClientRect()))`
	b.click(".if-unified")
	b.await(besideEachOther)
	b.awaitText(".l.twin", "limit22 ")
	b.visit(run.server().URL() + fmt.Sprint("/turns/", turn.ID))
	b.await(besideEachOther)
	b.click(".right .fill")
	b.shoot("diff-split")
	b.asPhone()
	b.await("!" + besideEachOther)

	b.click(".view-mark")
	b.await(`document.querySelector(".file.viewed[open]")`)
	b.do(chromedp.Reload())
	b.await(`document.querySelector(".file.viewed:not([open])")`)
	b.click(".view-mark")
	b.awaitGone(".file.viewed")
}

func TestCommentIsWrittenKeptAndSentInThePage(t *testing.T) {
	run, turn := checkoutWorld(t)
	b := run.browse()
	b.click("[value=n45]")
	b.await(`document.activeElement.name == "body"`)
	b.press("Scope the key")
	b.click("[value=n47]")
	b.await(`document.querySelector("[name=toLine]").value == 47 && document.activeElement.name == "body"`)
	b.press(" to the <b>customer</b>.")
	b.shoot("diff-draft")
	b.press(kb.Tab + kb.Enter)
	b.awaitText(".l:has(>[value=n47]) .comment", "Scope the key to the <b>customer</b>.")
	b.awaitGone(".draft form")

	// By keyboard alone, with a line that does not exist at first.
	eval[bool](b, `(document.querySelector(".file-bar button").focus(), true)`)
	b.press(kb.Enter)
	b.await(`document.activeElement.name == "body"`)
	b.press("Drop this.")
	b.fill("[name=line]", "999")
	b.press(kb.Enter)
	b.awaitText(".draft .outcome", "no line 999")
	b.fill("[name=line]", "44")
	b.press(kb.Enter)
	b.awaitText(".l:has(>[value=n44]) .comment", "Drop this.")
	b.do(chromedp.Reload())
	b.awaitText(".comment", "Drop this.")
	b.setScheme("dark")
	b.shoot("diff-comments")
	b.click(".comment [hx-delete]")
	b.await(visible(".comment") + ".length == 1")

	b.asPhone()
	b.visit(run.server().URL() + fmt.Sprint("/turns/", turn.ID))
	b.click(".del > [value=o45]")
	b.fill(".draft textarea", "Keep a path without a key.")
	b.awaitText(".draft pre", "45: return s.orders.Create(r.Cart)")
	b.shoot("diff-phone")
	b.click(".draft .primary")
	b.awaitText(".l.del .comment", "Old line 45")
	b.awaitText(".send-comments", "Send 2 comments")
	b.click(".send-comments")
	wantText(t, run.awaitTurn(2).Prompt, "api/checkout.go, lines 45-47", "Scope the key", "Keep a path")
	b.await(visible(".comment") + `.filter(e => e.textContent.includes("Passed on")).length == 2`)
	b.awaitGone(".send-comments")
}

func TestDraftAndCommentsOutlastAChangeToTheirFile(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	run.prompt("write a.txt one", "await ../go", "edit a.txt one two", "await ../never")
	b := run.browse()
	b.click("[value=n1]")
	b.fill(".draft textarea", "About one.")
	b.click(".draft .primary")
	b.awaitText(".l .comment", "About one.")
	b.click(".view-mark")
	b.await(`document.querySelector(".file.viewed")`)
	b.click("[value=n1]")
	b.fill(".draft textarea", "Half a thought")

	w.write("../go", "")
	b.awaitText(".l.add", "two")
	b.awaitText(".comment.outdated", "1: one")
	b.awaitGone(".file.viewed, .l .comment")
	b.click(".draft .primary")
	b.awaitText(".draft .outcome", "Pick them again")
	b.shoot("diff-outdated")
	b.click("[value=n1]")
	b.await(`document.activeElement.name == "body"`)
	b.click(".draft .primary")
	b.awaitText(".l .comment", "Half a thought")
	b.click(".l .comment [hx-delete]")
	b.awaitGone(".l .comment")
}

func TestRowsLoadedOnDemandTakeMarksAndComments(t *testing.T) {
	run := servedWorld(t).scripted()
	turn := run.turn("shell for n in $(seq 100 151); do echo $n > $n.txt; done")
	row := fmt.Sprintf("#file-%d-%s", turn.ID, turn.Files[51].Key)
	b := run.browse()
	b.await(`(document.querySelector(".more-files .more")?.click(), document.querySelector(` + js(row) + `))`)
	b.click(row + " .view-mark")
	b.awaitText(row+".viewed:not([open])", "151.txt")
	b.click(row + " .file-path")
	b.click(row + " [value=n1]")
	b.fill(row+" textarea", "The last one.")
	b.click(row + " .primary")
	b.awaitText(row+" .comment", "The last one.")
	b.click(row + " [hx-delete]")
	b.awaitGone(".comment")
}

func TestBigDiffLoadsInPartsAndImagesShow(t *testing.T) {
	w := servedWorld(t)
	w.write("a.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle cx="20" cy="20" r="15"/></svg>`)
	run := w.scripted()
	run.turn(`edit a.svg 'r="15"/>' 'r="9"/><script>throw 1</script>'`, "shell seq 1200 > big.txt")
	b := run.browse()
	b.await(`[...document.querySelectorAll(".images img")].filter(e => e.naturalWidth == 40).length == 2`)
	b.shoot("diff-images")
	b.click(".file:not([open]) .file-path")
	for _, left := range []string{"700", "200"} {
		b.awaitText(".gap.rest", left+" more changed lines")
		eval[bool](b, `(document.querySelector(".gap.rest").scrollIntoView(), true)`)
	}
	b.awaitText(".l.add", "1200")
	wantEqual(t, "added lines", len(b.texts(".l.add")), 1201)

	b.click(".range-links a")
	b.awaitText(".span h2", "The whole run")
	b.await(`[...document.querySelectorAll(".span img")].filter(e => e.naturalWidth == 40).length == 2`)
	b.shoot("diff-span")
	b.visit(w.server().URL() + eval[string](b, `document.querySelector(".new img").getAttribute("src")`))
	wantEqual(t, "the origin of an SVG opened by itself", eval[string](b, "origin"), "null")
}
