//go:build agents

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
)

func longSteer(size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, "Line %d of a long prompt has 漢字, \"quotes\" and $HOME in it, and goes on for a while.\n", i)
	}
	return text.String() + "The long one ends."
}

func (w agentWorld) awaitModelText(text string) {
	w.t.Helper()
	eventually(w.t, fmt.Sprintf("the model to get %.60q", text), func() bool { return w.Model.Received(text) })
}

func TestRealSteersArriveWhole(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w agentWorld) {
		run, _ := w.launch()
		var steers []models.Steer
		for i := range 20 {
			text := fmt.Sprintf("Steer %d begins.\n\n- a list\n  - indented\nfunc f() {}\nSteer %d ends.", i, i)
			if i == 10 {
				text = longSteer(20_000)
			}
			steers = append(steers, run.steer(models.SteerSend, text))
		}
		for _, steer := range steers {
			run.awaitSteer(steer, models.SteerDelivered, "")
		}
		for _, steer := range steers {
			w.awaitModelText(steer.Text)
		}
	})
}

func TestRealSteeringHazards(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w agentWorld) {
		w.write("notes.txt", "not for the model\n")
		run, term := w.launch()
		for text, want := range map[string]string{"!touch ran": "!touch ran", "look at @notes": "@notes", `ends in \`: `ends in \`, "/usr/bin is missing": "/usr/bin is missing"} {
			run.deliver(models.SteerAfterTurn, text)
			w.awaitModelText(want)
		}
		wantEqual(t, "the ! ran", w.exists("ran"), false)
		wantEqual(t, "the @ was completed", w.Model.Received("not for the model") || w.Model.Received("@notes.txt"), false)

		w.Model.Script("open-a-dialog", agenttest.Escalated("touch allowed"))
		run.deliver(models.SteerAfterTurn, "open-a-dialog")
		eventually(t, "the dialog", func() bool { return w.observe(term).State == agent.Blocked })
		steer := run.steer(models.SteerSend, "1 sent over a dialog")
		run.awaitSteer(steer, models.SteerQueued, "is answered")
		w.Model.Script("open-a-dialog") // Gemini forgets a refused call, so the model would make it again
		term.send("\x1b")
		run.awaitSteer(steer, models.SteerDelivered, "")
		w.awaitModelText(steer.Text)
		wantEqual(t, "the refused command ran", w.exists("allowed"), false)

		hold, gate := agenttest.Hold()
		w.Model.Script("keep-working", hold)
		run.deliver(models.SteerAfterTurn, "keep-working")
		<-gate.Reached
		steer = run.steer(models.SteerSend, "typed in mid-turn\nwith a second line")
		term.await("typed in mid-turn")
		eventually(t, "the Enter", func() bool { return !w.observe(term).Draft || run.steers()[steer.ID-1].State == models.SteerDelivered })
		gate.Release()
		run.awaitSteer(steer, models.SteerDelivered, "")
		w.awaitModelText(steer.Text)

		hold, gate = agenttest.Hold()
		w.Model.Script("take-your-time", hold)
		w.Model.Script("do-this-instead", agenttest.Say("Changed course."))
		run.deliver(models.SteerAfterTurn, "take-your-time")
		<-gate.Reached
		eventually(t, "the agent to work", func() bool { return w.observe(term).State == agent.Working })
		run.deliver(models.SteerInterrupt, "do-this-instead")
		term.await("Changed course.")
		gate.Release()

		quit := run.steer(models.SteerSend, w.Quit)
		wantEqual(t, "the status", run.awaitEnd().Status, models.Exited)
		run.awaitSteer(quit, models.SteerTyped, "slash commands")
	})
}

func TestRealHeadlessSteering(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w agentWorld) {
		hold, gate := agenttest.Hold()
		w.Model.Script("work-headless", hold, agenttest.Say("First done."))
		flag := map[string]string{"claude": "-p", "codex": "exec", "gemini": "-p"}[w.id]
		command := w.command(binary, slices.Concat([]string{"run", "--"}, w.Args, []string{flag, "work-headless"})...)
		stdin, err := command.StdinPipe() // the agents read it before they take their prompt
		must(t, errors.Join(err, command.Start()))
		eventually(t, "the run to start", func() bool { return strings.Contains(w.ok("GET", "/api/runs", nil), `"running"`) })
		run := w.newest()
		early := run.steer("", "along-with-the-prompt")
		must(t, stdin.Close())
		<-gate.Reached
		wantEqual(t, "the early steer came with the prompt", w.Model.Received(early.Text), true)
		steers := []models.Steer{run.steer("", "then-this\nand a second line"), run.steer("", longSteer(8000))}
		gate.Release()
		must(t, command.Wait())
		for _, steer := range run.steers() {
			want := models.SteerTyped
			if w.id == "gemini" && steer.ID != early.ID {
				want = models.SteerDelivered
			}
			wantEqual(t, "the state", steer.State, want)
		}
		w.awaitModelText(steers[0].Text)
		w.awaitModelText(steers[1].Text)
	})
}
