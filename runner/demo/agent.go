// Package demo is a scripted stand-in for a coding agent, for tests and for the
// demo. It has no model, but it does edit files, run commands and call its hook,
// with the payloads and the manners of Claude Code.
//
// A prompt is a script with a step on each line, quoted as in a shell:
//
//	write PATH TEXT     TEXT gets a final newline; $'a\nb' spans lines
//	edit PATH OLD NEW
//	shell COMMAND       the rest of the line, or one quoted word
//	ask STEP            a write, edit or shell step that needs permission
//	question TEXT OPTION...
//	say TEXT
//	await PATH          works until that file exists, or Esc
//
// Other lines are passed over, and a prompt with no step just gets a reply.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"viewport/runner/agent"
)

// Agent runs the scripted agent in the current folder. args are those after the
// subcommand: `-p PROMPT` to work without a terminal, `--tour` to play the
// demo's turns in a Repository, or a first prompt.
func Agent(args []string) error {
	flags := flag.NewFlagSet(agent.ScriptedCommand, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	headless := flags.String("p", "", "")
	touring := flags.Bool("tour", false, "")
	if err := flags.Parse(args); err != nil {
		return fmt.Errorf("%w (the scripted agent takes -p PROMPT, --tour or a prompt)", err)
	}
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	var first []turn
	if *touring {
		first = tour()
	}
	if text := strings.TrimSpace(*headless + " " + strings.Join(flags.Args(), " ")); text != "" {
		first = append(first, scriptedTurn(text))
	}
	w := &worker{hook: hook{command: os.Getenv(agent.ScriptedHookVariable), session: rand.Text(), cwd: cwd}}
	if *headless == "" {
		return interact(w, first)
	}
	w.front = printer{}
	ctx := context.Background()
	w.hook.call(ctx, payload{Hook: "SessionStart"})
	for _, t := range first {
		w.work(ctx, t)
	}
	w.hook.call(ctx, payload{Hook: "SessionEnd"})
	return nil
}

// front is how the agent faces its user.
type front interface {
	show(text string)
	// choose returns the index of the option chosen, or errNobody.
	choose(ctx context.Context, d dialog) (int, error)
}

type dialog struct {
	lines, options []string
}

var errNobody = errors.New("there is no terminal to ask in")

// printer is the front of a run without a terminal.
type printer struct{}

func (printer) show(text string) { fmt.Println(text) }

func (printer) choose(context.Context, dialog) (int, error) { return 0, errNobody }
