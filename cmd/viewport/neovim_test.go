package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"viewport/models"
)

// editor is a headless Neovim, driven through its socket.
type editor struct {
	*world
	program, socket string
}

func (w *world) neovim() editor {
	w.t.Helper()
	program, err := exec.LookPath("nvim")
	if err != nil && os.Getenv("CI") != "true" {
		w.t.Skip("nvim is not on PATH")
	}
	must(w.t, err)
	short, err := os.MkdirTemp("", "nvim") // a socket's path must be short
	must(w.t, err)
	e := editor{w, program, filepath.Join(short, "socket")}
	cmd := w.command(program, "--headless", "-n", "-i", "NONE", "--listen", e.socket)
	must(w.t, cmd.Start())
	w.t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Kill)
		_ = cmd.Wait() // it was killed
		os.RemoveAll(short)
	})
	e.await("v:vim_did_enter", "1")
	return e
}

func (e editor) eval(expression string) string {
	out, _ := e.command(e.program, "--clean", "--headless", "--server", e.socket, "--remote-expr", expression).Output() // the caller tries again
	return string(out)
}

func (e editor) await(expression, text string) {
	e.t.Helper()
	eventually(e.t, text+" in "+expression, func() bool { return strings.Contains(e.eval(expression), text) })
}

func (e editor) press(keys string) {
	e.t.Helper()
	must(e.t, e.command(e.program, "--clean", "--headless", "--server", e.socket, "--remote-send", keys).Run())
}

func TestNeovimReviewsTurns(t *testing.T) {
	const status, lines = `'<' .. v:lua.require'viewport'.statusline() .. '>'`, `join(getline(1, '$'), "\n")`
	w := newWorld(t)
	w.viewport("install", "nvim")
	e := w.neovim() // before there is a server
	w.viewport()
	run := w.scripted()
	w.write("README.md", "# Shop\nNot committed.\n")
	first := run.turn("edit README.md Shop Store", "write kept.txt kept")
	e.await(status, "<[DV: 1]>")

	port := w.crash()
	e.await(status, "<>")
	w.viewport(port)
	e.await(status, "<[DV: 1]>")

	e.press(`\dv`)
	e.await(`&filetype .. ' ' .. &buftype`, "diff nofile")
	wantText(t, e.eval(lines), "-# Shop\n+# Store", "+kept")
	e.press("/Store<CR>d")
	e.await(lines, "# Declined: README.md")
	wantEqual(t, "the declined file", w.read("README.md"), "# Shop\nNot committed.\n")

	e.press("cwrite steered.txt yes<CR>")
	wantEqual(t, "the steered turn", filesOf(run.awaitTurn(2)), "added write steered.txt")
	e.await(status, "<[DV: 2]>")
	e.press("q")
	e.await(status, "<[DV: 1]>")
	e.await(`winnr('$')`, "1")
	wantEqual(t, "the accepted turn", run.awaitTurn(first.Number).Review, models.Approved)

	// A file that has changed since is refused, and Neovim says why.
	w.write("steered.txt", "mine\n")
	e.press(`\dvGd`)
	e.await(`execute('messages')`, "changed since")
	wantEqual(t, "the changed file", w.read("steered.txt"), "mine\n")
}
