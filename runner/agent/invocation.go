package agent

import (
	"slices"
	"strings"
)

// invocation is what it takes to start an agent a second time, or with no input box. Each field is a list of words.
type invocation struct {
	// switches take no value and lists take several. Any other option takes the next word, unless that is an option.
	switches, lists string
	// headless are the options and subcommands with which the agent shows no input box.
	headless string
	// once are the other options that a resumed session must not get: prompts, session choices and output formats.
	once string
	// resume goes before the id of a session, and beforePrompt before a prompt that is the last argument.
	resume, beforePrompt string
}

// invoker is an Adapter that knows its agent's options.
type invoker interface{ invocation() invocation }

func invocationOf(adapter Adapter) invocation {
	if known, ok := adapter.(invoker); ok {
		return known.invocation()
	}
	return invocation{}
}

// split gives the options of a command line, each with its values, and the words that belong to none.
func (v invocation) split(args []string) (options [][]string, words []string) {
	open := false // the last option takes the next word
	for _, arg := range args[1:] {
		switch last := len(options) - 1; {
		case arg == "--":
			return options, words
		case strings.HasPrefix(arg, "-") && !strings.ContainsAny(optionName(arg), " \n"):
			options, open = append(options, []string{arg}), !strings.Contains(arg, "=") && !among(arg, v.switches)
		case open:
			options[last], open = append(options[last], arg), among(options[last][0], v.lists)
		default:
			words = append(words, arg)
		}
	}
	return options, words
}

func optionName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	return name
}

// Headless reports whether a command line starts its agent with no input box, as `claude -p` does.
func Headless(adapter Adapter, args []string) bool {
	v := invocationOf(adapter)
	options, words := v.split(args)
	return len(words) > 0 && among(words[0], v.headless) ||
		slices.ContainsFunc(options, func(option []string) bool { return among(optionName(option[0]), v.headless) })
}

// WithPrompt adds a prompt to a headless command line.
func WithPrompt(adapter Adapter, args []string, prompt string) []string {
	if strings.HasPrefix(prompt, "-") {
		prompt = " " + prompt
	}
	before := strings.Fields(invocationOf(adapter).beforePrompt)
	if slices.Contains(args, "--") {
		before = nil
	}
	return slices.Concat(args, before, []string{prompt})
}

// Resumes reports whether Resume knows how to take up a session of this agent.
func Resumes(adapter Adapter) bool { return invocationOf(adapter).resume != "" }

// Resume gives the command line that opens a session again in the agent's own interface.
// It keeps the options of the one that began the session, such as its model and its limits, and drops its prompt.
func Resume(adapter Adapter, args []string, session string) []string {
	v := invocationOf(adapter)
	resumed := []string{args[0], v.resume, session}
	options, _ := v.split(args)
	for _, option := range options {
		if !among(optionName(option[0]), v.once+" "+v.headless) {
			resumed = append(resumed, option...)
		}
	}
	return resumed
}
