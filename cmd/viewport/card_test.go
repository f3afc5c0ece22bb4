package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"viewport/models"
)

// describeTree lists every path outside .git with its mode and a hash of its content.
func describeTree(t *testing.T, root string) string {
	t.Helper()
	var lines strings.Builder
	must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || strings.Contains(path+"/", "/.git/") {
			return err
		}
		target, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			target = fmt.Sprintf("%.4x", sha256.Sum256([]byte(readFile(t, path))))
		}
		fmt.Fprintf(&lines, "%q %v %s\n", strings.TrimPrefix(path, root), info.Mode(), target)
		return nil
	}))
	return lines.String()
}

func TestCardsAndUndoForEachKindOfFileAndFolder(t *testing.T) {
	w := servedWorld(t)
	const commit = "; git add -A; git commit -qm more"
	for _, c := range []struct{ name, before, cwd, root, script, tool, after, want, says string }{
		{
			name: "odd names", script: `for n in 'a b' 'q"x' -dash 漢字 "$(printf 'l\nf')"; do echo 1 > "./$n"; done`,
			want: "added -dash, added a b, added l\nf, added q\"x, added 漢字",
		},
		{
			name: "CRLF", before: `git config core.autocrlf true; echo '*.bat text eol=crlf' > .gitattributes; printf 'a\r\nb\n' > a.txt; cp a.txt b.bat` + commit,
			script: `printf 'a\r\nb\r\n' > a.txt; printf 'a\nb\n' > b.bat`, want: "modified a.txt, modified b.bat",
		},
		{
			name: "bytes", before: `printf 'caf\351\n' > latin; printf '\0\1' > blob; printf a > cut` + commit,
			script: `printf 'th\351\n' > latin; printf '\0\2' > blob; printf b > cut`, want: "modified blob, modified cut, modified latin",
		},
		{
			name: "renames, modes and links", before: "seq 50 > old; echo x > run; echo y > gone; chmod 600 gone; ln -s run link" + commit,
			script: "mkdir d; mv old d/new; chmod +x run; rm gone link; ln -s /nowhere link", want: "renamed d/new, deleted gone, modified link, modified run",
		},
		{
			name:   "nested repository and submodule",
			before: "git init -q nested; cd nested; echo 1 > n" + commit + "; cd ..; git clone -q nested sub; git add sub 2>&1",
			script: "echo 2 > nested/n; echo 3 > sub/n", want: "modified nested/n, modified sub/n",
		},
		{name: "subfolder", before: "mkdir api", cwd: "api", script: "echo 1 > a; echo 2 > ../b", want: "added api/a, added b"},
		{
			name: "linked worktree", before: "echo 1 > a" + commit + "; git worktree add -q linked", cwd: "linked", root: "linked",
			script: "echo 2 > a", want: "modified a",
		},
		{name: "empty repository", script: "echo 1 > a", want: "added a"},
		{name: "plain folder", before: "rm -rf .git; echo 1 > a", script: "echo 2 > a", want: "modified a"},
		{
			name: "dirty tree", before: "echo 1 > a; echo 1 > b" + commit + "; echo 2 >> a; echo 2 >> b; git add b; echo 1 > mine",
			script: "echo 3 >> a", want: "modified a",
		},
		{name: "commit in the turn", before: "echo 1 > a" + commit, script: "echo 2 > a" + commit, want: "modified a", says: "HEAD moved"},
		{
			name: "gc", before: "seq 9 > a" + commit, script: "echo 2 > a", want: "modified a",
			after: "git commit -qa --amend -m other; git reflog expire --expire=now --all; git gc -q --prune=now",
		},
		{name: "ignored file edited", before: "echo .env > .gitignore; echo A=1 > .env", tool: "edit .env 1 2", want: "modified .env"},
		{name: ".gitignore rewritten", before: "echo .env > .gitignore; echo A=1 > .env" + commit, script: "echo dist > .gitignore", want: "modified .gitignore"},
	} {
		t.Run(c.name, func(t *testing.T) {
			here := *w
			here.t, here.project = t, filepath.Join(w.home, c.name)
			must(t, os.Mkdir(here.project, 0o755))
			here.sh("git init -q; " + c.before)
			root, step := here.path(c.root), c.tool
			here.project = here.path(c.cwd)
			if step == "" {
				must(t, os.WriteFile(filepath.Join(w.home, "step.sh"), []byte(c.script), 0o644))
				step = "shell sh ~/step.sh"
			}
			before, run := describeTree(t, root), here.scripted()
			turn := run.turn(step)
			wantEqual(t, "the files", strings.NewReplacer(" shell ", " ", " edit ", " ").Replace(filesOf(turn)), c.want)
			wantText(t, here.cardText(turn), c.says)
			here.sh(c.after)
			after := describeTree(t, root)
			wantEqual(t, "the review", here.decideTurn(turn, "undo", nil).Review, models.Undone)
			wantEqual(t, "the tree once undone", describeTree(t, root), before)
			wantEqual(t, "the next turn", filesOf(run.turn("say hello")), "")
			wantEqual(t, "changes between turns", len(run.turns().Between), 0)
			here.decideTurn(turn, "redo", nil)
			wantEqual(t, "the tree once redone", describeTree(t, root), after)
		})
	}
}

func TestCardSaysWhatWasLeftOut(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	turn := run.turn("shell dd if=/dev/zero of=huge.bin bs=1048576 seek=40 count=1", "write a.txt one")
	wantText(t, w.cardText(turn), "huge.bin", "cannot be undone")
	wantRefusal(t, w.call("POST", cardAPI(turn, "/undo"), object{"paths": []string{"huge.bin", "a.txt"}}), 409, "unrecorded", "huge.bin")
	w.decideTurn(turn, "undo", nil)
	wantEqual(t, "what is left", fmt.Sprint(w.exists("huge.bin"), w.exists("a.txt")), "true false")
	wantText(t, w.cardText(turn), "Partly undone", "Undone: 1 of 2 files. Still on disk: 1.")

	// Files with holes count in full, and cost no disk.
	bulk := func(dir string, files int) string {
		return fmt.Sprintf("mkdir -p %s; for n in $(seq %d); do dd if=/dev/null of=%[1]s/$n bs=1048576 seek=15 2>&1; done", dir, files)
	}
	wantText(t, w.cardText(run.turn("shell "+bulk("videos", 20))), "left out", "videos")
	w.sh(bulk("../a", 15) + ";" + bulk("../b", 15) + ";" + bulk("../c", 15))
	w.project = w.home
	wantText(t, w.cardText(w.scripted().turn("write a.txt one")), "The changes are not known", "start in a smaller one")
}

func TestCardSaysWhatIsNotTheAgentsDoing(t *testing.T) {
	w := servedWorld(t)
	run, other := w.scripted(), w.scripted("--name", "<i>Other</i>")
	w.write("check.sh", "true\n")
	tested := run.turn("write a.txt one", "shell sh check.sh")
	wantEqual(t, "notes on a plain turn", w.page(fmt.Sprint("/turns/", tested.ID)).Find(".turn .notice").Length(), 0)
	wantText(t, w.cardText(run.turns().Between[0]), "Between turns", "not at work", "check.sh")
	wantText(t, w.cardText(run.turn("shell sh check.sh", "write a.txt two")), "edited after the last test")

	other.prompt("await ../go")
	other.awaitOpenTurn("")
	wantText(t, w.cardText(run.turn("write b.txt one")), "<i>Other</i> was at work in the same folder")
	w.write("../go", "")
	wantEqual(t, "the other's files", filesOf(other.awaitTurn(1)), "added unknown b.txt")
	wantText(t, w.cardText(other.awaitTurn(1)), "was at work in the same folder")

	// An agent by its name, which knows nothing of hooks.
	w.write("../claude", "#!/bin/sh\necho x > c.txt\n")
	must(t, os.Chmod(w.path("../claude"), 0o755))
	mute := w.detach("--", w.path("../claude"))
	mute.awaitEnd()
	wantText(t, w.cardText(mute.awaitTurn(1)), "hooks of claude never reported", "c.txt")
}

func TestCardShowsAFollowUpAndGuessesNoExitCode(t *testing.T) {
	w := servedWorld(t)
	w.write("../later.sh", `until test -e ~/go; do sleep 0.05; done
		echo '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_use_id":"1","tool_input":{"command":"make late"}}' | viewport hook scripted
		echo x > late.txt
		echo '{"hook_event_name":"Stop"}' | viewport hook scripted`)
	run := w.scripted()
	run.turn("shell sh ~/later.sh > ~/log 2>&1 &")
	w.write("../go", "")
	wantText(t, w.cardText(run.awaitTurn(2)), "A follow-up", "late.txt", "make late no result")
}

func TestCardFollowsTheProjectsLayers(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	w.write(".diffviewer.json", "{\n\"layers\": {\"infra\": \"web\"}}")
	wantText(t, w.cardText(run.turn("write web/a.js 1")), "frontend 1", ".diffviewer.json cannot be used: line 2")
	w.write(".diffviewer.json", `{"layers": {"infra": ["web"]}}`)
	turn := run.turn("write web/a.js 2")
	wantEqual(t, "the layer and the notes", fmt.Sprint(turn.Files[0].Layer, turn.Caveats), "infra[]")
}

func TestTurnsThatNoServerSawSaySo(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	first := run.turn("write a.txt one")
	run.prompt("await ../go", "write b.txt two")
	run.awaitOpenTurn("")
	// The agent takes these up by itself, one after the other.
	run.prompt("write c.txt three", "shell touch ../done")
	run.awaitOutput("c.txt")
	port := w.crash()
	w.write("../go", "")
	eventually(t, "the agent to finish", func() bool { return w.exists("../done") })
	w.viewport(port)

	second, third := run.awaitTurn(2), run.awaitTurn(3)
	wantText(t, w.cardText(second), "Viewport was not running")
	wantText(t, w.cardText(third), "Changes not known", "under an earlier turn")
	wantText(t, filesOf(second)+filesOf(third), "b.txt", "c.txt")
	w.decideTurn(first, "undo", nil)
	w.viewport(w.crash())
	wantEqual(t, "the turn after an undo and a crash", filesOf(run.turn("write d.txt four")), "added write d.txt")
	wantEqual(t, "changes between turns", len(run.turns().Between), 0)
}

func TestTurnThatEndedWithNoServerLosesNoChange(t *testing.T) {
	w := servedWorld(t)
	w.write("../late.sh", "#!/bin/sh\necho ready; until test -e ~/go; do sleep 0.05; done; echo x > a.txt; touch ~/done\n")
	run := w.start("sh ~/late.sh")
	run.awaitOutput("ready\r")
	port := w.crash()
	w.write("../go", "")
	eventually(t, "the command to finish", func() bool { return w.exists("../done") })
	w.viewport(port)
	run.awaitEnd()
	wantEqual(t, "the files", filesOf(run.awaitTurn(1)), "added unknown a.txt")
}
