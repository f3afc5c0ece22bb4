package runner

import (
	"context"
	"strings"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/screen"
)

// view gives a run's screen as far as the follower has got.
func (l *liveRun) view() (view screen.View) {
	<-l.follower.ready
	l.follower.withLock(func() { view = l.follower.screen.View() })
	return view
}

// Press sends a named key, in the form that the program has asked for. It leaves the size alone.
func (r *Runner) Press(ctx context.Context, id, key string) error {
	keys, ok := map[string]string{
		"ctrl-c": "\x03", "ctrl-d": "\x04", "esc": "\x1b", "enter": "\r", "tab": "\t",
		"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
	}[key]
	if !ok {
		return models.Invalid.Errorf("bad_key", "The key %q is not one of ctrl-c, ctrl-d, esc, enter, tab, up, down, left and right.", key)
	}
	return r.control(id, func(live *liveRun) error {
		if live.run.PipedInput {
			return live.typeOnPipe(ctx, []byte(keys))
		}
		if live.view().AppCursor {
			keys = strings.Replace(keys, "\x1b[", "\x1bO", 1)
		}
		live.sizing.Lock() // or the key could land inside a prompt that a Keyboard is typing
		defer live.sizing.Unlock()
		return live.write(ctx, []byte(keys))
	})
}

// InputScreen gives an active run's screen, once all output so far is drawn on it.
func (r *Runner) InputScreen(ctx context.Context, id string) (current agent.Screen, err error) {
	err = r.control(id, func(live *liveRun) error {
		if err := live.follower.catchUp(ctx, live.log.Last()); err != nil {
			return err
		}
		current, _ = r.Screen(id) // an agent that animates is never quite caught up with
		return nil
	})
	return current, err
}

// Keyboard is the sole use of a run's input.
type Keyboard struct{ live *liveRun }

// WithKeyboard lends work a run's input. Keys that people press meanwhile are sent when it returns.
func (r *Runner) WithKeyboard(id string, work func(Keyboard) error) error {
	return r.control(id, func(live *liveRun) error {
		// Each key from a page or a terminal claims the size on its way in, and so waits here.
		live.sizing.Lock()
		defer live.sizing.Unlock()
		return work(Keyboard{live})
	})
}

// Write sends the very bytes.
func (k Keyboard) Write(ctx context.Context, keys []byte) error { return k.live.write(ctx, keys) }

// Interrupt does what Ctrl+C does.
func (k Keyboard) Interrupt(ctx context.Context) error {
	if k.live.run.PipedInput {
		return k.live.typeOnPipe(ctx, []byte("\x03"))
	}
	return k.Write(ctx, []byte("\x03"))
}

// Paste gives text to a program that is no known agent, as a terminal would, and then Enter if submit is set.
func (k Keyboard) Paste(ctx context.Context, text string, submit bool) error {
	enter := "\r"
	switch {
	case k.live.run.PipedInput:
		enter = "\n"
	case k.live.view().BracketedPaste:
		text = "\x1b[200~" + strings.ReplaceAll(text, "\x1b", "") + "\x1b[201~"
	default:
		text = strings.ReplaceAll(text, "\n", enter)
	}
	if submit {
		text += enter
	}
	return k.Write(ctx, []byte(text))
}
