//go:build agents

package main

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
)

// allowInTerminal accepts the permission dialog, if one is up. Codex holds its dialog back while keys keep coming.
func (w agentWorld) allowInTerminal(term *terminal) {
	if dialog := w.observe(term).Dialog; dialog != nil && dialog.Kind == agent.PermissionDialog && len(dialog.Options) > 0 {
		term.send("\r")
	}
}

// allowUntil accepts the agent's own dialogs in the local terminal until a turn is over.
func (w agentWorld) allowUntil(run testRun, term *terminal, number int) models.Turn {
	w.t.Helper()
	eventually(w.t, fmt.Sprint("the end of turn ", number), func() bool {
		w.allowInTerminal(term)
		turns := run.turns().Turns
		return len(turns) >= number && turns[number-1].State != models.TurnOpen
	})
	return run.awaitTurn(number)
}

// gitState is the repository's index, refs and objects.
func (w *world) gitState() string {
	return w.sh(`cd .git; for f in index HEAD config refs/heads/* objects/*/*; do sha256sum "$f"; done; ls -A . objects refs`)
}

func TestRealAgentsGiveExactCards(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w agentWorld) {
		w.write("main.py", "print(\"hi\")\n")
		w.sh("git add -A && git commit -qm main")
		w.Model.Script("zebra-one", agenttest.Write("greet.py", "def greet():\n    return 'Hello'\n"),
			agenttest.Edit("main.py", `print("hi")`, "print(greet())"), agenttest.Escalated("echo '- greeting' >> README.md"),
			agenttest.Shell("ls no-such-file"), agenttest.Say("The greeting is in."))
		w.Model.Script("zebra-two", agenttest.Edit("greet.py", "    return 'Hello'", "    return 'Hello there'"), agenttest.Say("It is friendlier."))
		settings, repository := w.ReadSettings(), w.gitState()
		run, term := w.launch()
		b := run.browse()

		b.fill("#composer textarea", "Add a greeting, zebra-one.\nNote it in the README.")
		b.press(kb.Enter, chromedp.ModifierCtrl)
		first := w.allowUntil(run, term, 1)
		wantEqual(t, "the first turn", filesOf(first), "modified shell README.md, added write greet.py, modified edit main.py")
		wantEqual(t, "its prompt", first.Prompt, "Add a greeting, zebra-one.\nNote it in the README.")
		wantEqual(t, "its state", first.State, models.TurnClosed)
		wantText(t, first.Message, "The greeting is in.")
		failed := first.Calls[len(first.Calls)-1]
		if failed.ExitCode == nil || *failed.ExitCode != 2 {
			t.Errorf("the failing command is %+v", failed)
		}
		b.awaitText(".turn[data-state=closed] .add", "- greeting")
		b.awaitScreen("The greeting is in.")
		term.await("The greeting is in.")

		w.write("mine.txt", "written by the user\n")
		b.click("#terminal")
		b.press("Make it friendlier")
		b.awaitScreen("Make it friendlier")
		b.press(kb.Enter, chromedp.ModifierShift)
		b.press("zebra-two")
		b.awaitScreen("zebra-two")
		eventually(t, "Enter to submit the prompt", func() bool {
			time.Sleep(300 * time.Millisecond) // Codex and Gemini take an Enter that follows a key at once for part of a paste
			b.press(kb.Enter)
			return len(run.turns().Turns) == 2
		})
		second := w.allowUntil(run, term, 2)
		wantEqual(t, "the second turn", filesOf(second), "modified edit greet.py")
		wantEqual(t, "its prompt", second.Prompt, "Make it friendlier\nzebra-two")
		wantEqual(t, "what changed between them", filesOf(run.turns().Between[0]), "added unknown mine.txt")
		b.awaitText(".turn[data-state=closed] .add", "Hello there")
		b.awaitScreen("It is friendlier.")
		b.setScheme("dark")
		b.shoot("real-" + w.id)

		run.post("/kill", nil)
		run.awaitEnd()
		eventually(t, "the run's folder to go", func() bool { return !w.data.HasRuns() })
		wantEqual(t, "the turns", len(run.turns().Turns), 2)
		wantEqual(t, "the repository", w.gitState(), repository)
		if after := w.ReadSettings(); !maps.Equal(after, settings) {
			t.Errorf("the settings were %v, and are %v", settings, after)
		}
		wantText(t, run.transcript(), "zebra-one", "The greeting is in.", "zebra-two", "It is friendlier.")
	})
}

// say types a prompt in the local terminal.
func (w agentWorld) say(term *terminal, text string) {
	adapter, _ := agent.ByID(w.id)
	for _, key := range adapter.Type(text) {
		term.send(string(key.Data))
		time.Sleep(key.Pause) // the agent's own pace of typing
	}
}

func TestRealInterruptEndsTheTurn(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w agentWorld) {
		hold, gate := agenttest.Hold()
		defer gate.Release()
		w.Model.Script("zebra-one", agenttest.Write("half.txt", "half\n"), hold, agenttest.Say("Never said."))
		w.Model.Script("zebra-two", agenttest.Write("next.txt", "next\n"), agenttest.Say("Done."))
		run, term := w.launch()
		w.say(term, "zebra-one")
		eventually(t, "the model to hold", func() bool {
			w.allowInTerminal(term)
			select {
			case <-gate.Reached:
				return true
			default:
				return false
			}
		})
		run.awaitActivity(models.Working)
		eventually(t, "the open card to fill in", func() bool { return filesOf(run.turns().Turns[0]) == "added write half.txt" })
		term.send("\x1b")
		first := run.awaitTurn(1)
		wantEqual(t, "the state", first.State, models.TurnInterrupted)
		wantEqual(t, "the files", filesOf(first), "added write half.txt")
		run.awaitActivity(models.Idle)
		w.say(term, "zebra-two")
		wantEqual(t, "the next turn", filesOf(w.allowUntil(run, term, 2)), "added write next.txt")
	})
}

func TestRealSubagentsWorkIsTheAgents(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w agentWorld) {
		w.Model.Script("zebra-parent", agenttest.Subagent("zebra-child"), agenttest.Say("Handed over."))
		w.Model.Script("zebra-child", agenttest.Write("child.txt", "child\n"), agenttest.Say("Written."))
		run, term := w.launch()
		w.say(term, "zebra-parent")
		var files []string
		eventually(t, "the child's file on a closed card", func() bool {
			w.allowInTerminal(term)
			files = nil
			for _, turn := range run.turns().Turns {
				if turn.State == models.TurnOpen {
					return false
				}
				files = append(files, filesOf(turn))
			}
			return strings.Join(files, "") != ""
		})
		wantEqual(t, "the files of all turns", strings.Join(files, ""), "added write child.txt")
		wantEqual(t, "changes between turns", len(run.turns().Between), 0)
	})
}
