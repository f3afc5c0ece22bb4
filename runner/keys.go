package runner

import (
	"context"
	"strings"
	"time"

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
		return live.write(ctx, []byte(keys))
	})
}

// Submit enters text as one prompt or command, in the way that the run's program takes it.
func (r *Runner) Submit(ctx context.Context, id, text string) error {
	if len(text) > MaxInput {
		return errInputTooLarge()
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	return r.control(id, func(live *liveRun) error {
		adapter, isAgent := agent.ByID(string(live.run.Agent))
		switch {
		case live.run.PipedInput:
			return live.write(ctx, []byte(text+"\n"))
		case isAgent:
			return live.strike(ctx, adapter.Type(text))
		case live.view().BracketedPaste:
			return live.write(ctx, []byte("\x1b[200~"+strings.ReplaceAll(text, "\x1b", "")+"\x1b[201~\r"))
		}
		return live.write(ctx, []byte(strings.ReplaceAll(text, "\n", "\r")+"\r"))
	})
}

func (l *liveRun) strike(ctx context.Context, keys []agent.Keystroke) error {
	for _, key := range keys {
		if err := l.write(ctx, key.Data); err != nil {
			return err
		}
		time.Sleep(key.Pause)
	}
	return nil
}
