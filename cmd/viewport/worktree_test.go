package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"viewport/models"
	"viewport/runner"
)

func (w *world) prepareWorktrees(preparation object) {
	w.t.Helper()
	settings := js(object{"worktrees": object{"workspaces": object{"~/shop": preparation}}})
	must(w.t, os.WriteFile(w.data.Join("config.json"), []byte(settings), 0o600))
}

func TestWorktreeIsPreparedCommittedMergedAndRemoved(t *testing.T) {
	w := servedWorld(t)
	w.sh("echo .env > .gitignore; echo KEY=1 > .env; git add -A; git commit -qm ignore; mkdir api")
	w.prepareWorktrees(object{"copy": []string{".env"}, "setup": "echo preparing; cat .env > lock.txt"})
	body := object{"command": "viewport scripted-agent", "cwd": w.path("api"), "worktree": true, "name": "Fix the cart!"}
	started := decode[models.Run](t, w.ok("POST", "/api/runs", body))
	run, dir := testRun{w, started.ID}, filepath.Join(w.home, ".viewport-worktrees", "shop-"+started.ID)
	wantEqual(t, "the folder", started.Cwd, dir+"/api")
	wantEqual(t, "the branch", started.Worktree.Branch, "viewport/fix-the-cart-"+run.id)
	run.awaitActivity(models.Idle)
	wantText(t, run.recording(), "preparing")
	wantEqual(t, "the first turn", filesOf(run.turn("write cart.go one", "edit ../README.md Shop Store")), "modified edit README.md, added write api/cart.go")
	wantEqual(t, "the user's checkout", w.sh("git status --porcelain"), "")

	wantRefusal(t, w.call("POST", run.api("/worktree/remove"), object{"force": true}), 409, "active")
	wantRefusal(t, w.call("POST", run.api("/worktree/merge"), nil), 409, "unsaved_work", "lock.txt")
	run.post("/kill", nil)
	run.awaitEnd()
	wantRefusal(t, w.call("DELETE", run.api(""), nil), 409, "unsaved_work", "api/cart.go")

	b := run.browse()
	b.awaitText("#worktree", "3 uncommitted files")
	b.shoot("worktree")
	b.fill("#worktree [name=message]", "Fix the cart")
	b.press(kb.Enter)
	b.awaitText("#worktree", "1 unmerged commit")
	wantRefusal(t, w.call("DELETE", run.api(""), nil), 409, "unsaved_work", "not merged")
	w.sh("echo '# Stall' > README.md; git commit -qam rename")
	b.click("#worktree-merge")
	b.awaitText("#worktree-outcome", `conflicts in "README.md"`)
	wantEqual(t, "the checkout after a conflict", w.sh("git status --porcelain; cat README.md"), "# Stall\n")
	w.sh("git reset -q --hard HEAD~")
	b.click("#worktree-merge")
	b.awaitText("#worktree", "nothing that main lacks")
	wantEqual(t, "the merged files", w.read("api/cart.go")+w.read("lock.txt"), "one\nKEY=1\n")
	w.ok("DELETE", run.api(""), nil)
	wantEqual(t, "the branches", w.sh("git branch; ls ../.viewport-worktrees"), "* main\n")
}

func TestWorktreeSetupFailsInSightOrOutlastsTheServer(t *testing.T) {
	w := servedWorld(t)
	w.prepareWorktrees(object{"setup": "echo half > made.txt; echo no network; exit 7"})
	stdout, stderr, code := w.try("", "run", "--worktree", "--", "sh", "-c", "echo started")
	wantEqual(t, "the exit code", code, 7)
	wantText(t, stdout+stderr, "no network", "the set-up failed")
	failed := w.newest()
	wantEqual(t, "turns", len(failed.turns().Turns), 0)
	wantRefusal(t, w.call("POST", failed.api("/worktree/remove"), nil), 409, "unsaved_work", "made.txt")
	failed.post("/worktree/remove", object{"force": true})
	wantEqual(t, "removed", decode[runner.WorktreeState](t, w.ok("GET", failed.api("/worktree"), nil)).Removed, true)

	w.prepareWorktrees(object{"setup": "echo a > made.txt; until test -e ~/go; do sleep 0.05; done"})
	run := w.detach("--worktree", "--", "sh", "-c", "echo b > own.txt")
	w.crash()
	w.write("../go", "")
	w.viewport()
	run.awaitEnd()
	wantEqual(t, "the turn", filesOf(run.awaitTurn(1)), "added unknown own.txt")
	wantText(t, w.cardText(run.turns().Between[0]), "set-up command", "made.txt")

	refused := w.call("POST", "/api/runs", object{"command": "true", "cwd": w.home, "worktree": true})
	wantRefusal(t, refused, 400, "bad_worktree", "git repository")
}

func TestDemoPlaysItsTurnsAndOpensTheBrowser(t *testing.T) {
	scratch := t.TempDir()
	opener := filepath.Join(scratch, "browser")
	must(t, os.WriteFile(opener, []byte("#!/bin/sh\necho \"$1\" > ~/link; mv ~/link ~/opened\n"), 0o755))
	w := newWorld(t, "BROWSER="+opener, "TMPDIR="+scratch)
	w.viewport("demo")
	run := w.newest()
	eventually(t, "the browser", func() bool { return w.exists("../opened") })
	b := newBrowser(t)
	b.visit(strings.TrimSpace(w.read("../opened")))
	b.awaitText("h1", "scripted")
	b.awaitText(".turn[data-state=open] .cmds", "exit 1")
	b.awaitText(".turn", "edited after the last test")
	wantEqual(t, "the last turn", filesOf(run.awaitTurn(3)), "added shell CHANGELOG.md, modified edit infra/compose.yaml")
	b.awaitText(".turn", "All three checks pass")
	b.shoot("demo")
	wantEqual(t, "the user's own folder", w.sh("git status --porcelain"), "")
}
