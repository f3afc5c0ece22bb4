package main

import (
	"fmt"
	"testing"

	"viewport/models"
)

func TestCardIsDecidedInThePage(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	run.turn("write docs/notes.md hello")
	w.write("hand.txt", "mine\n")
	turn := run.turn("write api/cart.go $'package api\\n\\nfunc Total() int { return 0 }'", "write web/cart.js 'show(cart)'",
		"write deploy/app.yaml 'replicas: 2'", "shell exit 3", "shell echo sale >> README.md", "say The cart has a total now.")
	card := fmt.Sprint("#turn-", turn.ID)
	b := run.browse()
	b.await(`document.title == "(1) Viewport"`)
	b.awaitText(card+" .legend", "backend 1")
	b.awaitText(card+" .cmds", "exit 3")
	b.awaitText(card+" .said", "a total now")
	b.awaitText(card, "show(cart)")
	b.click(card + " .undo-file")
	b.awaitText(card+" .standing", "undone")
	wantEqual(t, "the undone file", w.read("README.md"), "# Shop\n")
	b.shoot("card-light")
	b.click(card + " .redo-file")
	b.awaitGone(card + " .redo-file")

	b.click(card + "-approve")
	b.awaitText(card+" .verdict", "Approved from desktop")
	b.click(card + "-reopen")
	b.click(card + " .rejecting summary")
	b.fill(card+"-reason", "Use cents.")
	w.write("web/cart.js", "mine\n")
	b.click(card + " .reject [value=true]")
	b.awaitText(card+"-outcome", "web/cart.js")
	wantEqual(t, "the draft", eval[string](b, `document.querySelector("`+card+`-reason").value`), "Use cents.")
	b.setScheme("dark")
	b.shoot("card-reject-dark")
	b.asPhone()
	b.click(".switch label:has([value=review])")
	b.click(card + "-reason")
	b.shoot("card-phone-dark")
	w.write("web/cart.js", "show(cart)\n")
	b.click(card + " .reject [value=true]")
	b.awaitText(card+" .verdict", "no longer on disk")
	b.awaitGone(card + "-outcome")
	wantText(t, run.awaitTurn(3).Prompt, "Use cents.")
	b.setScheme("light")
	b.shoot("card-phone-rejected")
	b.click(card + "-redo")
	b.awaitText(card+" .verdict", "still on disk")
	wantEqual(t, "the file", w.read("web/cart.js"), "show(cart)\n")
}

func TestTitleCountsWhatWaitsWithAndWithoutTheStream(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	b := w.browse("/")
	b.await(`document.title == "Viewport"`)
	first, second := run.turn("write a.txt one"), run.turn("write b.txt two")
	b.await(`document.title == "(1) Viewport"`)
	// A hidden tab drops its stream.
	eval[bool](b, `(Object.defineProperty(document, "hidden", {value: true}), document.dispatchEvent(new Event("visibilitychange")))`)
	run.prompt("ask shell true")
	run.awaitActivity(models.Waiting)
	b.await(`document.title == "(2) Viewport"`)
	w.decideTurn(first, "approve", object{"digest": first.Digest})
	w.decideTurn(second, "undo", nil)
	b.await(`document.title == "(1) Viewport"`)
}
