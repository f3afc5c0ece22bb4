package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	exactjson "sigs.k8s.io/json"
)

// payload is the part of a hook's input that the agents have in common.
type payload struct {
	Hook           string          `json:"hook_event_name"`
	SessionID      string          `json:"session_id"`
	TranscriptPath string          `json:"transcript_path"`
	Cwd            string          `json:"cwd"`
	AgentID        string          `json:"agent_id"`
	Prompt         string          `json:"prompt"`
	Message        string          `json:"last_assistant_message"`
	ToolName       string          `json:"tool_name"`
	ToolID         string          `json:"tool_use_id"`
	ToolInput      json.RawMessage `json:"tool_input"`
	ToolResponse   json.RawMessage `json:"tool_response"`
}

// decodeEvent reads data into whole, an agent's own struct that embeds p, and
// fills in the common part of the Event.
func (p *payload) decodeEvent(data []byte, whole any, kindOf func(hook string) Kind) (Event, error) {
	if err := json.Unmarshal(data, whole); err != nil {
		return Event{}, fmt.Errorf("read hook payload: %w", err)
	}
	return p.event(kindOf(p.Hook))
}

func (p *payload) event(kind Kind) (Event, error) {
	if p.Hook == "" {
		return Event{}, errors.New("read hook payload: no hook_event_name")
	}
	ev := Event{
		Kind: kind, Hook: p.Hook, SessionID: p.SessionID, TranscriptPath: p.TranscriptPath,
		Cwd: p.Cwd, SubagentID: p.AgentID, Message: p.Message,
	}
	switch ev.Kind {
	case Prompt:
		ev.Prompt = strings.TrimSpace(p.Prompt)
	case ToolCall, ToolResult, Permission, Offer, Verdict:
		ev.Tool = &Tool{ID: p.ToolID, Name: p.ToolName, Kind: OtherTool, Input: p.ToolInput, Cwd: p.Cwd}
	}
	return ev, nil
}

// hookKind knows the event names that Claude Code and Codex share.
func hookKind(hook string) Kind {
	switch hook {
	case "SessionStart":
		return SessionStart
	case "SessionEnd":
		return SessionEnd
	case "UserPromptSubmit":
		return Prompt
	case "PreToolUse":
		return ToolCall
	case "PostToolUse", "PostToolUseFailure":
		return ToolResult
	case "PermissionRequest":
		return Permission
	case "Stop", "StopFailure":
		return Stop
	case "Interrupt":
		return Interrupt
	case "SubagentStop":
		return SubagentStop
	}
	return Other
}

// toolInput holds the members of tool inputs that Viewport reads.
type toolInput struct {
	Command       string `json:"command"`
	FilePath      string `json:"file_path"`
	NotebookPath  string `json:"notebook_path"`
	Content       string `json:"content"`
	OldString     string `json:"old_string"`
	NewString     string `json:"new_string"`
	ReplaceAll    bool   `json:"replace_all"`
	AllowMultiple bool   `json:"allow_multiple"`
	Plan          string `json:"plan"`
	Questions     []struct {
		Header      string            `json:"header"`
		Question    string            `json:"question"`
		Title       string            `json:"title"`
		Options     []json.RawMessage `json:"options"`
		MultiSelect bool              `json:"multiSelect"`
	} `json:"questions"`
}

// DecodeInput reads a tool's input as its agent will: names count only in their exact letter case,
// or a model could show one command as "Command" and run another as "command".
// It skips members of another type, since a malformed call still has to be reported.
func DecodeInput(input json.RawMessage, into any) {
	_ = exactjson.UnmarshalCaseSensitivePreserveInts(input, into)
}

func (t Tool) input() (in toolInput) {
	DecodeInput(t.Input, &in)
	return in
}

func resolve(cwd, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(cwd, path)
}

// describe sets the tool's kind and fills in what its input says.
func (t *Tool) describe(kind ToolKind) {
	t.Kind = kind
	in := t.input()
	switch kind {
	case Shell:
		t.Command = in.Command
	case Write, Edit:
		for _, path := range []string{in.FilePath, in.NotebookPath} {
			if path != "" {
				t.Files = append(t.Files, File{resolve(t.Cwd, path), kind})
			}
		}
	case Plan:
		t.Plan = in.Plan
	case Question:
		for _, q := range in.Questions {
			query := Query{Header: q.Header, Text: cmp.Or(q.Question, q.Title), Multiple: q.MultiSelect}
			for _, option := range q.Options {
				var choice Choice
				if json.Unmarshal(option, &choice.Label) == nil || json.Unmarshal(option, &choice) == nil {
					query.Options = append(query.Options, choice)
				}
			}
			t.Questions = append(t.Questions, query)
		}
	}
	t.Key = t.key()
}

// key leaves out whatever agents add or drop between a call, its permission
// request and its result.
func (t Tool) key() string {
	var subject any
	switch t.Kind {
	case Shell:
		subject = t.Command
	case Write, Edit:
		var paths []string
		for _, file := range t.Files {
			paths = append(paths, file.Path)
		}
		subject = paths
	case Question, Plan:
		subject = t.Name
	default:
		_ = json.Unmarshal(t.Input, &subject) // encoding it again sorts the members
		subject = []any{t.Name, subject}
	}
	sum := sha256.Sum256(encode(subject))
	return hex.EncodeToString(sum[:12])
}

// withMembers returns the tool's input with some members replaced.
func (t Tool) withMembers(members object) (json.RawMessage, error) {
	input, err := parseObject(t.Input)
	if err != nil {
		return nil, fmt.Errorf("read the input of %s: %w", t.Name, err)
	}
	for name, value := range members {
		input[name] = value
	}
	return encode(input), nil
}

// defaults is what most adapters do.
type defaults struct{}

func (defaults) Finish(string) error { return nil }

func (defaults) Outcomes(string) (map[string]Outcome, error) { return nil, nil }

func (defaults) WithCommand(tool Tool, command string) (json.RawMessage, error) {
	if tool.Kind != Shell {
		return nil, fmt.Errorf("%s runs no command", tool.Name)
	}
	return tool.withMembers(object{"command": encode(command)})
}
