package agent

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// HookTimeout is how long an agent waits for a hook that may wait for a person.
// After it the agent carries on, so a hook that must fail closed answers sooner.
const HookTimeout = 24 * time.Hour

// Launch is a command about to be started.
type Launch struct {
	// Args starts with the program. Env is the whole environment.
	Args, Env []string
	Cwd       string
	// Dir is an existing private folder that lasts as long as the run.
	Dir string
	// Hook is the argv of the hook command.
	Hook []string
	// Review says that ToolCall hooks will wait for a person.
	Review bool
}

func (l Launch) check() error {
	if len(l.Args) == 0 || len(l.Hook) == 0 || l.Dir == "" {
		return errors.New("a launch needs a command, a hook command and a folder")
	}
	return nil
}

// hookCommand is Hook as a line for the shell that agents run hooks with.
func (l Launch) hookCommand() string {
	words := make([]string, len(l.Hook))
	for i, word := range l.Hook {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	if l.Review {
		// A shell that stayed between would die of a signal that the hook survives, and the agent would carry on.
		return "exec " + strings.Join(words, " ")
	}
	return strings.Join(words, " ")
}

func (l Launch) getenv(name string) string {
	for _, entry := range slices.Backward(l.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (l Launch) withEnv(name, value string) Launch {
	l.Env = slices.DeleteFunc(slices.Clone(l.Env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	l.Env = append(l.Env, name+"="+value)
	return l
}

// withFlags puts flags first, where no `--`, subcommand or list of the user's
// can swallow them.
func (l Launch) withFlags(flags ...string) Launch {
	l.Args = slices.Concat(l.Args[:1], flags, l.Args[1:])
	return l
}

// cutFlag removes an option from args, in its `--name value` and `--name=value`
// forms, and returns its values.
func cutFlag(args []string, names ...string) (rest, values []string) {
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		switch {
		case args[i] == "--":
			return append(rest, args[i:]...), values
		case slices.Contains(names, name) && joined:
			values = append(values, value)
		case slices.Contains(names, name) && i+1 < len(args):
			i++
			values = append(values, args[i])
		default:
			rest = append(rest, args[i])
		}
	}
	return rest, values
}

func hasFlag(args []string, names string) bool {
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); arg == "--" || among(name, names) {
			return arg != "--"
		}
	}
	return false
}

// grammar is as much of a command line as tells a session from the rest. Each
// field is a list of words.
type grammar struct {
	// exits are options that print something and end the program.
	exits string
	// valued are options that take the next word.
	valued string
	// commands are the subcommands that start no session.
	commands string
}

func (g grammar) isSession(args []string) bool {
	first := ""
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case among(arg, g.exits):
			return false
		case among(arg, g.valued):
			i++
		case first == "" && !strings.HasPrefix(arg, "-"):
			first = arg
		}
	}
	return !among(first, g.commands)
}

func among(word, list string) bool {
	return slices.Contains(strings.Fields(list), word)
}
