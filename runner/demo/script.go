package demo

import (
	"fmt"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"
)

// turn is a prompt and what the agent does for it.
type turn struct {
	prompt string
	steps  []step
	// pace is the time that each step appears to take.
	pace time.Duration
	// announced says that the prompt hook has run already.
	announced bool
}

type step struct {
	verb string
	args []string
	asks bool
}

func do(verb string, args ...string) step { return step{verb: verb, args: args} }

func scriptedTurn(prompt string) turn {
	return turn{prompt: prompt, steps: parseScript(prompt)}
}

// parseScript refuses a script whole, so that a slip never runs half of it.
func parseScript(script string) []step {
	var steps []step
	for line := range strings.Lines(script) {
		s, err := parseStep(strings.TrimSpace(line))
		if err != nil {
			return []step{do("say", fmt.Sprintf("I cannot follow %q: %v.", strings.TrimSpace(line), err))}
		}
		if s.verb != "" {
			steps = append(steps, s)
		}
	}
	if steps == nil {
		return []step{do("say", "I am scripted, with no model behind me. Try: write notes.txt hello")}
	}
	return steps
}

// parseStep returns the zero step for a line that is none.
func parseStep(line string) (step, error) {
	line, asks := strings.CutPrefix(line, "ask ")
	verb, rest, _ := strings.Cut(line, " ")
	args, err := shell.Fields(rest, func(string) string { return "" })
	usage, fits := "", false
	switch verb {
	case "shell", "say":
		if err != nil || len(args) != 1 || !strings.ContainsAny(rest[:1], `'"$`) {
			args, err = []string{rest}, nil
		}
		usage, fits = "TEXT", rest != ""
	case "write":
		if usage, fits = "PATH TEXT", len(args) >= 2; fits {
			args = []string{args[0], strings.TrimSuffix(strings.Join(args[1:], " "), "\n") + "\n"}
		}
	case "edit":
		usage, fits = "PATH OLD NEW", len(args) == 3
	case "question":
		usage, fits = "TEXT OPTION OPTION", len(args) >= 3
	case "await":
		usage, fits = "PATH", len(args) == 1
	default:
		return step{}, nil
	}
	if err == nil && !fits {
		err = fmt.Errorf("%s takes %s", verb, usage)
	}
	return step{verb, args, asks}, err
}
