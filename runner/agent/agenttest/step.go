package agenttest

import "sync"

type action int

const (
	say action = iota
	hold
	write
	edit
	shell
	escalated
	subagent
	question
	plan
)

// Step is one thing that the scripted model does. Paths are relative to the project.
type Step struct {
	action action
	// text is the step's message, content, command, prompt, question or plan.
	text      string
	path, old string
	options   []string
	gate      *Gate
}

// Say replies with text. Last in a script, it is the final answer.
func Say(text string) Step { return Step{action: say, text: text} }

// Write creates a file.
func Write(path, content string) Step { return Step{action: write, path: path, text: content} }

// Edit replaces whole lines, given without the last newline, in a file.
func Edit(path, old, replacement string) Step {
	return Step{action: edit, path: path, old: old, text: replacement}
}

// Shell runs a command, which Codex does in its sandbox without asking.
func Shell(command string) Step { return Step{action: shell, text: command} }

// Escalated runs a command for which Codex asks too. The others ask for any
// command that they do not know to be harmless, such as `touch`.
func Escalated(command string) Step { return Step{action: escalated, text: command} }

// Subagent starts a subagent, whose prompt may hold another script's marker.
func Subagent(prompt string) Step { return Step{action: subagent, text: prompt} }

// Question asks the user to choose among two to four options.
func Question(text string, options ...string) Step {
	return Step{action: question, text: text, options: options}
}

// Plan asks for approval of a plan. The agent has to be in its plan mode.
func Plan(text string) Step { return Step{action: plan, text: text} }

// Gate keeps the model from replying, and so the agent at work.
type Gate struct {
	// Reached is closed once an agent waits at the gate.
	Reached <-chan struct{}
	// Release lets the model go on.
	Release func()

	reach    func()
	released chan struct{}
}

// Hold returns a step that waits until its gate is released.
func Hold() (Step, *Gate) {
	reached, released := make(chan struct{}), make(chan struct{})
	gate := &Gate{
		Reached: reached, reach: sync.OnceFunc(func() { close(reached) }),
		released: released, Release: sync.OnceFunc(func() { close(released) }),
	}
	return Step{action: hold, gate: gate}, gate
}
