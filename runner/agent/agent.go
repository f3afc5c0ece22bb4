// Package agent holds all that Viewport knows about particular coding agents.
//
// An Adapter adds hooks to one launch, turns hook payloads into Events and
// Answers into hook output, reads the agent's screen, and spells a prompt as
// keys. Adapters keep no state and start no process. They never weaken an
// agent's approvals, sandbox or trust, and report as unknown what they cannot see.
package agent

import (
	"encoding/json"
	"path/filepath"
)

// Adapter translates between Viewport and one agent.
type Adapter interface {
	ID() string
	Name() string
	Traits() Traits

	// Launch returns the command with this run's hooks added.
	Launch(Launch) (Launch, error)
	// Finish hands back to the user's own folders whatever the agent saved in
	// Launch.Dir. Call it when the run has ended, and remove dir only if it
	// succeeds. It may be called again after a failure.
	Finish(dir string) error

	// Parse reads what the agent wrote to the hook command.
	Parse(payload []byte) (Event, error)
	// Answer returns what the hook command prints in reply to ev.
	Answer(ev Event, a Answer) []byte
	// Outcomes returns, by tool id, the outcomes that only the transcript holds.
	Outcomes(transcriptPath string) (map[string]Outcome, error)

	// Observe reads the agent's screen.
	Observe(Screen) Observation
	// Type returns the keys that submit text as one prompt at an empty input
	// box. It returns none for blank text.
	Type(text string) []Keystroke

	// Preview returns what a write or edit would do to the files now on disk.
	Preview(Tool) ([]FileEdit, error)
	// Rewrite returns the tool input that yields edits instead. They are those
	// of Preview, with After changed.
	Rewrite(Tool, []FileEdit) (json.RawMessage, error)
	// WithCommand returns the input of a shell call that runs command instead.
	WithCommand(tool Tool, command string) (json.RawMessage, error)

	// isSession reports whether the command line starts a session of this agent.
	isSession(args []string) bool
}

// Journal is an Adapter whose agent's users keep decisions in the project too.
type Journal interface {
	// Record notes, under dir, the answer to a call in review that has yet to run.
	Record(dir string, tool Tool, a Answer) error
}

// Poster is an Adapter whose agent can take prompts over HTTP.
type Poster interface {
	// Inbox returns where the session of ev takes prompts, if the environment names its server.
	Inbox(ev Event, getenv func(string) string) *Inbox
}

// Traits are the ways in which agents differ that a caller has to plan for.
type Traits struct {
	// AnswersPermissionByHook: the dialog stays up while the Permission hook
	// waits, and the first answer wins. Otherwise let the hook return at once
	// and answer the dialog by key.
	AnswersPermissionByHook bool
	// EditsAtPermission: Answer.Input counts for a Permission event too, not
	// only for a ToolCall.
	EditsAtPermission bool
	// AllowSkipsDialog: after Allow for a ToolCall the agent does not ask again.
	AllowSkipsDialog bool
	// AsksToLeaveSandbox: a Permission for a command may ask to run it outside
	// the agent's sandbox, which its ToolCall does not tell.
	AsksToLeaveSandbox bool
	// ReportsInterrupts: an interrupt fires a hook.
	ReportsInterrupts bool
	// StartsSessionAtPrompt: no hook fires before the first prompt.
	StartsSessionAtPrompt bool
	// NeedsInstall: a launch cannot add hooks, so a run may well have none.
	NeedsInstall bool
	// IgnoresPromptContext: Answer.Context has no effect on a Prompt.
	IgnoresPromptContext bool
	// IgnoresContinue: nor has Answer.Continue on a Stop.
	IgnoresContinue bool
	// EnterMayBreakLine: an Enter that comes before the agent has settled after a paste is a newline.
	EnterMayBreakLine bool
	// InterruptKeys stops the turn.
	InterruptKeys string
	// ClearDraftKeys empties the input box. Send it only while Observe reports
	// Ready with a Draft.
	ClearDraftKeys string
}

// All returns every adapter.
func All() []Adapter {
	return []Adapter{claude{}, codex{}, gemini{}, grok{}, opencode{}, pi{}, scripted{}}
}

// ByID returns the adapter with that id.
func ByID(id string) (Adapter, bool) {
	for _, adapter := range All() {
		if adapter.ID() == id {
			return adapter, true
		}
	}
	return nil, false
}

// Detect returns the adapter for a command line. It reports false for other
// programs and for commands that are no session, such as `codex login`.
func Detect(args []string) (Adapter, bool) {
	for _, adapter := range All() {
		if len(args) > 0 && adapter.isSession(args) {
			return adapter, true
		}
	}
	return nil, false
}

func runs(args []string, program string) bool {
	return filepath.Base(args[0]) == program
}
