package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"sync/atomic"
	"time"
)

// worker carries out turns, one at a time.
type worker struct {
	hook  hook
	front front
	// turnID holds a string. Prompts typed in mid-turn read it too.
	turnID atomic.Value
	// allowed are the tools that need no more asking in this session.
	allowed []string
}

func (w *worker) payload(event string) payload {
	id, _ := w.turnID.Load().(string)
	return payload{Hook: event, PromptID: id}
}

// call runs a hook, and shows any text that it has for the model.
func (w *worker) call(ctx context.Context, p payload) reply {
	r := w.hook.call(ctx, p)
	if text := r.Detail.AdditionalContext; text != "" {
		w.note("Told: " + text)
	}
	return r
}

func (w *worker) note(text string) { w.front.show("  ⎿  " + text) }

func (w *worker) announce(ctx context.Context, prompt string) {
	p := w.payload("UserPromptSubmit")
	p.Prompt = prompt
	w.call(ctx, p)
}

// work runs a turn. Like Claude Code, it tells no hook of an interrupt.
func (w *worker) work(ctx context.Context, t turn) {
	w.turnID.Store(rand.Text())
	w.front.show("\n❯ " + t.prompt)
	if !t.announced {
		w.announce(ctx, t.prompt)
	}
	for {
		stop := w.payload("Stop")
		for _, s := range t.steps {
			pause(ctx, t.pace)
			said, goOn := w.perform(ctx, s)
			if !goOn || ctx.Err() != nil {
				w.note("Interrupted · What should the agent do instead?")
				return
			}
			stop.Message = cmp.Or(said, stop.Message)
		}
		stop.Message = cmp.Or(stop.Message, "Done.")
		r := w.call(ctx, stop)
		if r.Decision != "block" {
			return
		}
		w.note("Told to go on: " + r.Reason)
		t.steps = parseScript(r.Reason)
	}
}

// perform returns what the step said, and whether the turn goes on.
func (w *worker) perform(ctx context.Context, s step) (said string, goOn bool) {
	switch {
	case ctx.Err() != nil:
		return "", false
	case s.verb == "say":
		w.front.show("\n● " + s.args[0])
		return s.args[0], true
	case s.verb == "await":
		w.front.show("\n● Waiting for " + s.args[0])
		for _, err := os.Stat(s.args[0]); err != nil && ctx.Err() == nil; _, err = os.Stat(s.args[0]) {
			pause(ctx, 10*time.Millisecond)
		}
		return "", true
	}
	return "", w.useTool(ctx, s)
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
