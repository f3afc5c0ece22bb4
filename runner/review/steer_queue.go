package review

import (
	"context"
	"strings"
	"time"
	"unicode"

	"viewport/models"
	"viewport/runner/agent"
)

const (
	// glancePatience is the longest that the tracker waits for the screen to catch up.
	glancePatience = 50 * time.Millisecond
	// dialogWindow is how soon after a tool's hook its permission dialog may still be on its way.
	dialogWindow = 2 * time.Second

	waitsForTurn = "Waits for the turn to end."
)

func (t *tracker) steerOnLook() { t.advanceSteers() }

// advanceSteers starts the first steer that can go, and has each of the others say why it waits.
func (t *tracker) advanceSteers() {
	if len(t.steers.queue) == 0 && t.steers.awaited == nil {
		return
	}
	var seen agent.Observation
	if !t.byHook() {
		t.watch.again()
		if t.adapter != nil {
			ctx, cancel := context.WithTimeout(t.ctx, glancePatience)
			defer cancel()
			current, err := t.runner.InputScreen(ctx, t.runID)
			if err != nil {
				return
			}
			seen = t.adapter.Observe(current)
		}
		t.expireSteer(seen)
	}
	var next *models.Steer
	held := false // an earlier steer goes first
	for _, steer := range t.steers.queue {
		why := t.obstacle(steer, seen)
		if why == "" && (t.steers.typing != nil || next != nil || steer.Mode != models.SteerRaw && (held || t.awaitsEarlier(steer))) {
			why = "Waits for the steer before it."
		}
		if why == "" {
			next = steer
		} else if string(steer.Note) != why {
			steer.Note = models.Optional(why)
			t.saveSteer(steer)
		}
		// What waits for the turn to end must not hold back what is meant for this turn.
		held = held || why != waitsForTurn
	}
	if next != nil {
		t.startTyping(next, t.inboxFor(next, seen))
	}
}

func (t *tracker) byHook() bool { return t.adapter != nil && t.run.PipedInput }

// awaitsEarlier keeps two steers out of an agent's own queue, where some join them into one prompt.
func (t *tracker) awaitsEarlier(steer *models.Steer) bool {
	return t.steers.awaited != nil && steer.Mode != models.SteerInterrupt
}

// obstacle says why a steer cannot be typed now, if it cannot.
func (t *tracker) obstacle(steer *models.Steer, seen agent.Observation) string {
	busy := seen.State == agent.Working || t.turn != nil && t.turn.Origin == models.FromPrompt
	posted := t.inboxFor(steer, seen) != nil
	switch {
	case t.run.Status == models.Paused:
		return "Waits while the run is paused."
	case t.adapter == nil || steer.Mode == models.SteerRaw:
		return ""
	case t.byHook() && !posted && t.adapter.Traits().IgnoresContinue:
		return "The agent has no input box, and no server that Viewport can reach."
	case t.byHook() && !posted:
		return "The agent has no input box, so this waits for its next prompt or stop hook."
	case t.asking || seen.State == agent.Blocked:
		return "Waits until the agent's question or request is answered."
	case seen.State == agent.Unknown && !posted:
		return "Waits for the agent's input box to appear."
	case seen.Draft:
		return "Waits because the agent's input box holds other text. Send or clear that in the terminal."
	case busy && (steer.Mode == models.SteerAfterTurn || steer.Mode == models.SteerSend && isSlashCommand(steer.Text)):
		return waitsForTurn // agents refuse most commands while they work
	case t.dialogMayCome() && !posted:
		return "Waits to see whether the agent asks for permission."
	}
	return ""
}

func (t *tracker) dialogMayCome() bool {
	return t.turn != nil && t.callsRunning() && time.Since(t.steers.toolAt) < dialogWindow
}

// isSlashCommand tells "/compact now" from "/usr/bin is missing".
func isSlashCommand(text string) bool {
	text, slash := strings.CutPrefix(strings.TrimSpace(text), "/")
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		text = text[:end]
	}
	return slash && text != "" && !strings.ContainsAny(text, "/.")
}
