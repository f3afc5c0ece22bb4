package agent

import (
	"encoding/json"
	"time"
)

// Kind says what an Event reports.
type Kind string

// The kinds of Event.
const (
	SessionStart Kind = "session-start"
	SessionEnd   Kind = "session-end"
	Prompt       Kind = "prompt"
	ToolCall     Kind = "tool-call"
	ToolResult   Kind = "tool-result"
	Permission   Kind = "permission"
	Stop         Kind = "stop"
	Interrupt    Kind = "interrupt"
	SubagentStop Kind = "subagent-stop"
	Other        Kind = "other"

	// Offer asks what the agent's own interface is to show for a call in review. Any Answer gives that.
	Offer Kind = "offer"
	// Verdict is what a person chose there.
	Verdict Kind = "verdict"
)

// Event is one hook call, in terms common to all agents.
type Event struct {
	Kind Kind
	// Hook is the agent's own name for the event.
	Hook           string
	SessionID      string
	TranscriptPath string
	Cwd            string
	// TurnID and SubagentID are empty where the agent gives none.
	TurnID     string
	SubagentID string
	// Prompt is the submitted text without paste wrappers or outer white space.
	Prompt string
	// Synthetic marks a prompt that the agent made itself.
	Synthetic bool
	// Message is the last assistant message, on a Stop.
	Message string
	// Background marks a stop with subagents known to be still at work.
	Background bool
	// Failure names the error of a Stop that the model's API caused. Such a
	// stop cannot be continued.
	Failure string
	// Tool is set for ToolCall, ToolResult, Permission, Offer and Verdict.
	Tool *Tool
	// Verdict is set for that kind. Its Context tells the model of an edit.
	Verdict *Answer `json:",omitempty"`
	// Usage lists the model calls that the event tells of, whatever its kind.
	Usage []ModelCall `json:",omitempty"`
	// Mode, such as plan, and the address of the agent's own server are empty where it gives none.
	Mode, Server string `json:",omitempty"`
}

// CallState says how far a ModelCall got.
type CallState string

// The states of a ModelCall.
const (
	CallStarted CallState = "started"
	CallDone    CallState = "done"
	CallFailed  CallState = "failed" // or was aborted
)

// ModelCall is one request to a model. A figure is nil when it is unknown.
type ModelCall struct {
	// ID is the same in every report of one call, of which the last counts.
	ID string
	// Model is empty when the agent does not say which it called.
	Model string
	State CallState
	// Subagent is empty for the agent's own calls.
	Subagent string
	// Input leaves out cached tokens, and Output includes reasoning.
	Input, Output, CacheRead, CacheWrite *int64
	// Cost is the agent's own figure, in US dollars.
	Cost *float64
}

// ToolKind says what a tool can do.
type ToolKind string

// The kinds of Tool.
const (
	Write     ToolKind = "write"
	Edit      ToolKind = "edit"
	Shell     ToolKind = "shell"
	Read      ToolKind = "read" // cannot change files
	Question  ToolKind = "question"
	Plan      ToolKind = "plan"
	OtherTool ToolKind = "other"
)

// Tool is one tool call. It survives a round trip through JSON.
type Tool struct {
	// ID is empty where the agent gives none.
	ID    string
	Name  string
	Kind  ToolKind
	Input json.RawMessage `json:",omitempty"`
	// Cwd is the folder that relative paths in Input start from.
	Cwd string
	// Key is equal for a call, its permission request and its result, also
	// when an answer edited a file's content. It follows an edited command.
	// Calls of the same command, or on the same files, share it.
	Key       string
	Command   string
	Files     []File
	Outcome   *Outcome
	Questions []Query
	Plan      string
	// CanAllowSession reports that Answer.ForSession has an effect, and
	// SessionGrant says in words what it would allow.
	CanAllowSession bool
	SessionGrant    string
	// Grants is the agent's own form of SessionGrant.
	Grants json.RawMessage `json:",omitempty"`
}

// Writes reports whether the tool may change files.
func (t Tool) Writes() bool { return t.Kind != Read && t.Kind != Question && t.Kind != Plan }

// File is a file that a tool names. Path is absolute; Kind is Write or Edit.
type File struct {
	Path string
	Kind ToolKind
}

// Outcome is how a tool call ended.
type Outcome struct {
	// ExitCode is nil when the agent did not report one.
	ExitCode    *int
	Failed      bool
	Interrupted bool
	// Duration is zero when the agent did not report one.
	Duration time.Duration
}

// Query is one question that an agent puts to its user.
type Query struct {
	Header   string
	Text     string
	Options  []Choice
	Multiple bool
}

// Choice is one answer that a Query offers.
type Choice struct {
	Label       string
	Description string
}

// Decision is a verdict on a tool call. The empty one is no opinion.
type Decision string

// The verdicts.
const (
	Allow Decision = "allow"
	Deny  Decision = "deny"
)

// Answer is the reply to an Event. The zero Answer is no opinion, and parts
// that the event cannot carry are left out.
type Answer struct {
	Decision Decision
	// Reason tells the model why a call was denied.
	Reason string
	// Input replaces the input of an allowed call.
	Input json.RawMessage `json:",omitempty"`
	// ForSession extends an Allow as Tool.SessionGrant says.
	ForSession bool
	// Context is extra text for the model, with a Prompt or a ToolResult.
	Context string
	// Continue makes the agent go on with this prompt after a Stop.
	Continue string
	// Choices answers Tool.Questions in order, along with Allow: for each, the
	// chosen labels or a text of the user's own. It takes an agent that
	// AnswersPermissionByHook.
	Choices [][]string
}
