package demo

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/term"
)

// terminal is the front of an interactive run. Every change redraws it.
type terminal struct {
	mu      sync.Mutex
	history []string
	draft   string
	// interrupt ends the turn in progress, and is nil between turns.
	interrupt context.CancelFunc
	open      *openDialog
}

type openDialog struct {
	dialog
	cursor int
	chosen chan int
}

const (
	enterScreen = "\x1b[?1049h\x1b[?2004h\x1b[?25l"
	leaveScreen = "\x1b[?25h\x1b[?2004l\x1b[?1049l"

	historyLines = 500
)

func interact(w *worker, queue []turn) error {
	fd := int(os.Stdin.Fd())
	saved, err := term.MakeRaw(fd)
	if err != nil {
		return fmt.Errorf("the scripted agent needs a terminal, or -p PROMPT: %w", err)
	}
	fmt.Print(enterScreen)
	defer func() {
		fmt.Print(leaveScreen)
		_ = term.Restore(fd, saved) // the terminal may be gone
	}()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
	defer stop()

	t := &terminal{}
	w.front = t
	w.hook.call(ctx, payload{Hook: "SessionStart"})
	t.show("Scripted agent · no model, it only follows scripts\n" + w.hook.cwd)
	t.serve(ctx, w, queue)
	w.hook.call(context.Background(), payload{Hook: "SessionEnd"})
	return nil
}

// serve takes keys and runs turns until the user leaves.
func (t *terminal) serve(ctx context.Context, w *worker, queue []turn) {
	ctx, cancel := context.WithCancel(ctx)
	var turns sync.WaitGroup
	defer turns.Wait()
	defer cancel()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	keys := make(chan key)
	go readKeys(os.Stdin, keys) // ends with the process

	finished, busy := make(chan struct{}, 1), false
	for {
		if !busy && len(queue) > 0 {
			next := queue[0]
			queue, busy = queue[1:], true
			turnCtx, interrupt := context.WithCancel(ctx)
			t.change(func() { t.interrupt = interrupt })
			turns.Go(func() {
				w.work(turnCtx, next)
				finished <- struct{}{}
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-resized:
			t.change(func() {})
		case <-finished:
			busy = false
			t.change(func() { t.interrupt = nil })
		case k, open := <-keys:
			var prompt string
			t.change(func() { prompt = t.press(k) })
			if !open || prompt == exitCommand {
				return
			}
			if prompt != "" {
				next := scriptedTurn(prompt)
				// Claude Code reports a prompt typed in mid-turn at once, under the running turn's id.
				if next.announced = busy; busy {
					w.announce(ctx, prompt)
				}
				queue = append(queue, next)
			}
		}
	}
}

func (t *terminal) change(apply func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	apply()
	cols, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || cols == 0 || rows == 0 {
		cols, rows = 80, 24
	}
	fmt.Print(t.frame(cols, rows))
}

func (t *terminal) show(text string) {
	t.change(func() {
		t.history = last(append(t.history, hang(text)...), historyLines)
	})
}

// hang splits text into lines and indents those that continue the first.
func hang(text string) []string {
	body := strings.TrimLeft(text, "\n")
	indent := "\n  "
	if strings.HasPrefix(body, " ") {
		indent = "\n     "
	}
	return strings.Split(text[:len(text)-len(body)]+strings.ReplaceAll(body, "\n", indent), "\n")
}

func (t *terminal) choose(ctx context.Context, d dialog) (int, error) {
	open := &openDialog{dialog: d, chosen: make(chan int, 1)}
	t.change(func() { t.open = open })
	defer t.change(func() { t.open = nil })
	select {
	case choice := <-open.chosen:
		return choice, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}
