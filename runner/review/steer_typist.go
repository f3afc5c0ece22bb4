package review

import (
	"context"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/agent"
)

const (
	// echoTime lets a key that was just pressed reach the screen.
	echoTime = 150 * time.Millisecond
	// screenPatience is the longest wait for an agent to show what a key did.
	screenPatience = 15 * time.Second
	screenPoll     = 20 * time.Millisecond
)

// typingMishap is a reason to stop typing, as the receipt that the steer is to get.
type typingMishap struct{ receipt }

func (m *typingMishap) Error() string { return m.note }

// typist enters one steer into an agent, looking at the screen before each key. It runs beside the tracker.
type typist struct {
	ctx      context.Context
	tracker  *tracker // whose state it reads only through onTracker
	keyboard runner.Keyboard
}

// typeSteer reads none of the tracker's state.
func (t *tracker) typeSteer(steer models.Steer) error {
	// A server that is stopping finishes the prompt, rather than leave half of it in the input box.
	ctx := context.WithoutCancel(t.ctx)
	return t.runner.WithKeyboard(t.runID, func(keyboard runner.Keyboard) error {
		switch {
		case steer.Mode == models.SteerRaw:
			return keyboard.Write(ctx, []byte(steer.Text))
		case t.adapter != nil:
			return typist{ctx, t, keyboard}.enter(steer)
		case steer.Mode == models.SteerInterrupt:
			if err := keyboard.Interrupt(ctx); err != nil {
				return err
			}
			time.Sleep(echoTime) // a terminal drops the input that comes with an interrupt
		}
		return keyboard.Paste(ctx, steer.Text, steer.Mode != models.SteerPaste)
	})
}

func (y typist) enter(steer models.Steer) error {
	time.Sleep(echoTime)
	seen, err := y.look()
	if err != nil || !atInputBox(seen) || seen.Draft {
		return &typingMishap{receipt{state: models.SteerQueued}}
	}
	if steer.Mode == models.SteerInterrupt && seen.State == agent.Working {
		if err := y.interrupt(); err != nil {
			return err
		}
	}
	keys := y.tracker.adapter.Type(steer.Text)
	pastes, enter := keys[:len(keys)-1], keys[len(keys)-1]
	for i, paste := range pastes {
		if err := y.keyboard.Write(y.ctx, paste.Data); err != nil {
			return err
		}
		// The pause before Enter counts from when the agent has read the paste, which a busy one does late.
		if i == len(pastes)-1 {
			if _, err := y.await(func(o agent.Observation) bool { return o.Draft }); err != nil {
				return err
			}
		}
		time.Sleep(paste.Pause)
		if _, err := y.look(); err != nil {
			return err
		}
	}
	if steer.Mode == models.SteerPaste {
		return nil
	}
	if _, err := y.await(func(o agent.Observation) bool { return o.Draft }); err != nil {
		return err
	}
	return y.keyboard.Write(y.ctx, enter.Data)
}

// interrupt stops the turn, and leaves the agent at an empty input box.
func (y typist) interrupt() error {
	traits := y.tracker.adapter.Traits()
	ready := func(o agent.Observation) bool { return o.State == agent.Ready }
	err := y.keyboard.Write(y.ctx, []byte(traits.InterruptKeys))
	if err == nil {
		_, err = y.await(ready)
	}
	var seen agent.Observation
	if time.Sleep(2 * echoTime); err == nil {
		seen, err = y.await(ready)
	}
	// The box was empty and nobody else can type, so this is a prompt that the agent put back.
	if err == nil && seen.Draft {
		if err = y.keyboard.Write(y.ctx, []byte(traits.ClearDraftKeys)); err == nil {
			_, err = y.await(func(o agent.Observation) bool { return ready(o) && !o.Draft })
		}
	}
	if err != nil {
		return &typingMishap{notSent("The agent did not come back to an empty input box after the interrupt.")}
	}
	return nil
}

func atInputBox(o agent.Observation) bool { return o.State == agent.Ready || o.State == agent.Working }

func dialogCameUp() error {
	return &typingMishap{unconfirmed("The agent asked something while this was typed, so Enter was not pressed. The text may be in its input box.")}
}

// look reads the screen, and fails if a dialog is on it.
func (y typist) look() (agent.Observation, error) {
	ctx, cancel := context.WithTimeout(y.ctx, screenPatience)
	defer cancel()
	current, err := y.tracker.runner.InputScreen(ctx, y.tracker.runID)
	if err != nil {
		return agent.Observation{}, err
	}
	seen := y.tracker.adapter.Observe(current)
	if seen.State == agent.Blocked {
		return seen, dialogCameUp()
	}
	return seen, nil
}

// await returns once the input box is as wanted and no dialog is on its way. Hooks tell of one before the screen does.
func (y typist) await(wanted func(agent.Observation) bool) (agent.Observation, error) {
	for deadline := time.Now().Add(screenPatience); time.Now().Before(deadline); time.Sleep(screenPoll) {
		var asking, mayAsk bool
		// With no tracker, the screen alone decides.
		_ = y.tracker.onTracker(y.tracker.ctx, y.tracker.runID, func(t *tracker) error {
			asking, mayAsk = t.asking, t.dialogMayCome()
			return nil
		})
		if asking {
			return agent.Observation{}, dialogCameUp()
		}
		if seen, err := y.look(); err != nil || !mayAsk && atInputBox(seen) && wanted(seen) {
			return seen, err
		}
	}
	return agent.Observation{}, &typingMishap{unconfirmed("The text did not show in the agent's input box, so Enter was not pressed.")}
}
