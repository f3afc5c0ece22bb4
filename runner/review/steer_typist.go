package review

import (
	"context"
	"strings"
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
	// backlogTime is how long an agent gets to show the last of several pastes, once it shows any.
	backlogTime = 5 * time.Second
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

// sight is a screen, with the adapter's reading of it.
type sight struct {
	agent.Observation
	screen agent.Screen
}

func (s sight) atInputBox() bool { return s.State == agent.Ready || s.State == agent.Working }
func (s sight) ready() bool      { return s.State == agent.Ready }
func (s sight) drafting() bool   { return s.atInputBox() && s.Draft }

// endsAtCursor reports whether the cursor stands after the end of text. So it does in an input box too tall to recognise.
func (s sight) endsAtCursor(text string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for row := s.screen.CursorRow; row >= max(0, s.screen.CursorRow-1) && row < len(s.screen.Rows); row-- {
		if shown := squeeze(s.screen.Rows[row]); shown != "" {
			return strings.HasSuffix(squeeze(text), shown)
		}
	}
	return false
}

// typeSteer reads none of the tracker's state.
func (t *tracker) typeSteer(steer models.Steer) error {
	// A server that is stopping finishes the prompt, rather than leave half of it in the input box.
	ctx := context.WithoutCancel(t.ctx)
	return t.runner.WithKeyboard(t.runID, func(keyboard runner.Keyboard) error {
		run, err := t.db.Run(t.runID)
		switch {
		case err != nil || run.Status == models.Paused: // the tracker had not yet heard
			return notYet()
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
	if err != nil || !seen.atInputBox() || seen.Draft {
		return notYet()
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
			began := time.Now()
			_, err := y.await(func(s sight) bool {
				return s.endsAtCursor(steer.Text) || s.drafting() && (i == 0 || time.Since(began) > backlogTime)
			})
			if err != nil {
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
	return y.pressEnter(steer.Text, enter.Data)
}

// pressEnter submits the draft. It presses again only when the screen proves that the key became a newline,
// since a timed retry could send the prompt twice.
func (y typist) pressEnter(text string, key []byte) error {
	for range 3 {
		before, err := y.await(func(s sight) bool { return s.drafting() || s.endsAtCursor(text) })
		if err == nil {
			err = y.keyboard.Write(y.ctx, key)
		}
		if err != nil || !y.tracker.adapter.Traits().EnterMayBreakLine || !y.brokeLine(before) {
			return err
		}
		time.Sleep(2 * echoTime)
	}
	return nil
}

func (y typist) brokeLine(before sight) bool {
	for deadline := time.Now().Add(screenPatience); time.Now().Before(deadline); time.Sleep(screenPoll) {
		if seen, err := y.look(); err != nil || !seen.Draft || seen.BlankEnd > before.BlankEnd {
			return err == nil && seen.Draft
		}
	}
	return false
}

// interrupt stops the turn, and leaves the agent at an empty input box.
func (y typist) interrupt() error {
	traits := y.tracker.adapter.Traits()
	err := y.keyboard.Write(y.ctx, []byte(traits.InterruptKeys))
	if err == nil {
		_, err = y.await(sight.ready)
	}
	var seen sight
	if time.Sleep(2 * echoTime); err == nil {
		seen, err = y.await(sight.ready)
	}
	// The box was empty and nobody else can type, so this is a prompt that the agent put back.
	if err == nil && seen.Draft {
		if err = y.keyboard.Write(y.ctx, []byte(traits.ClearDraftKeys)); err == nil {
			_, err = y.await(func(s sight) bool { return s.ready() && !s.Draft })
		}
	}
	if err != nil {
		return &typingMishap{notSent("The agent did not come back to an empty input box after the interrupt.")}
	}
	return nil
}

// notYet puts a steer of which nothing was typed back in the queue.
func notYet() error { return &typingMishap{receipt{state: models.SteerQueued}} }

func dialogCameUp() error {
	return &typingMishap{unconfirmed("The agent asked something while this was typed, so Enter was not pressed. The text may be in its input box.")}
}

// look reads the screen, and fails if a dialog is on it.
func (y typist) look() (sight, error) {
	ctx, cancel := context.WithTimeout(y.ctx, screenPatience)
	defer cancel()
	current, err := y.tracker.runner.InputScreen(ctx, y.tracker.runID)
	if err != nil {
		return sight{}, err
	}
	seen := sight{y.tracker.adapter.Observe(current), current}
	if seen.State == agent.Blocked {
		return seen, dialogCameUp()
	}
	return seen, nil
}

// await returns once the screen is as wanted and no dialog is on its way. Hooks tell of one before the screen does.
func (y typist) await(wanted func(sight) bool) (sight, error) {
	for deadline := time.Now().Add(screenPatience); time.Now().Before(deadline); time.Sleep(screenPoll) {
		var asking, mayAsk bool
		// With no tracker, the screen alone decides.
		_ = y.tracker.onTracker(y.tracker.ctx, y.tracker.runID, func(t *tracker) error {
			asking, mayAsk = t.asking, t.dialogMayCome()
			return nil
		})
		if asking {
			return sight{}, dialogCameUp()
		}
		if seen, err := y.look(); err != nil || !mayAsk && wanted(seen) {
			return seen, err
		}
	}
	return sight{}, &typingMishap{unconfirmed("The text did not show in the agent's input box, so Enter was not pressed.")}
}
