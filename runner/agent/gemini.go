package agent

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
)

// gemini is the adapter for the Gemini CLI.
type gemini struct{ defaults }

func (gemini) ID() string   { return "gemini" }
func (gemini) Name() string { return "Gemini CLI" }

func (gemini) Traits() Traits {
	// Ctrl+C clears too, but a second one soon after quits. Esc is spelled out so
	// that two of them are not read as Alt+Esc.
	return Traits{EnterMayBreakLine: true, InterruptKeys: keyEscape, ClearDraftKeys: "\x1b[27u\x1b[27u"}
}

func (gemini) isSession(args []string) bool {
	return runs(args, "gemini") && grammar{
		exits: "-h --help -v --version -l --list-extensions --list-models --list-sessions --delete-session",
		valued: `--admin-policy --allowed-mcp-server-names --allowed-tools --approval-mode -e --extensions
			-i --prompt-interactive --include-directories -m --model -o --output-format -p --prompt --policy
			-r --resume --session-file --session-id -w --worktree`,
		commands: "extension extensions gemma hook hooks mcp models skill skills",
	}.isSession(args)
}

// Type escapes each @. Gemini would take the word after it for the nearest file
// name, put that in its place and attach the file. The model sees the backslash.
func (g gemini) Type(text string) []Keystroke {
	return g.defaults.Type(escapeMentions(text))
}

type geminiPayload struct {
	payload
	Response     string `json:"prompt_response"`
	Notification string `json:"notification_type"`
	Details      struct {
		Type, Title, Command, FilePath, NewContent string
	} `json:"details"`
}

func (p *geminiPayload) kind(hook string) Kind {
	switch hook {
	case "SessionStart":
		return SessionStart
	case "SessionEnd":
		return SessionEnd
	case "BeforeAgent":
		return Prompt
	case "BeforeTool":
		return ToolCall
	case "AfterTool":
		return ToolResult
	case "AfterAgent":
		return Stop
	case "Notification":
		if p.Notification == "ToolPermission" {
			return Permission
		}
	}
	return Other
}

func (gemini) Parse(data []byte) (Event, error) {
	var p geminiPayload
	ev, err := p.decodeEvent(data, &p, p.kind)
	if err != nil {
		return ev, err
	}
	ev.Message = strings.TrimSpace(p.Response)
	// The path leads through a link that lasts only as long as the run.
	if link, rest, ok := strings.Cut(ev.TranscriptPath, "/"+geminiHomeName+"/.gemini/tmp/"); ok {
		if dir, err := filepath.EvalSymlinks(filepath.Join(link, geminiHomeName, ".gemini", "tmp")); err == nil {
			ev.TranscriptPath = filepath.Join(dir, rest)
		}
	}
	if ev.Kind == Permission {
		ev.Tool.Name, ev.Tool.Input = p.askedTool()
	}
	if ev.Tool != nil {
		ev.Tool.describe(geminiToolKind(ev.Tool.Name))
	}
	if ev.Kind == ToolResult {
		ev.Tool.Outcome = geminiOutcome(ev.Tool.Kind, p.ToolResponse)
	}
	return ev, nil
}

// askedTool restates a permission notice, which names no tool, as a call with
// the same effect.
func (p *geminiPayload) askedTool() (name string, input json.RawMessage) {
	switch details := p.Details; details.Type {
	case "exec":
		return "run_shell_command", encode(object{"command": encode(details.Command)})
	case "edit":
		return "write_file", encode(object{"file_path": encode(details.FilePath), "content": encode(details.NewContent)})
	case "ask_user", "exit_plan_mode":
		return details.Type, nil
	default:
		return details.Title, nil
	}
}

func geminiToolKind(name string) ToolKind {
	switch name {
	case "write_file":
		return Write
	case "replace":
		return Edit
	case "run_shell_command":
		return Shell
	case "read_file", "read_many_files", "list_directory", "glob", "grep_search", "web_fetch", "google_web_search",
		"list_background_processes", "read_background_output", "update_topic", "write_todos", "enter_plan_mode", "complete_task":
		return Read
	case "ask_user":
		return Question
	case "exit_plan_mode":
		return Plan
	}
	return OtherTool
}

// geminiOutcome reads the lines that Gemini puts after a command's output. It
// gives an exit code only when that is not 0.
func geminiOutcome(kind ToolKind, data json.RawMessage) *Outcome {
	var response struct {
		Content string `json:"llmContent"`
		Error   any    `json:"error"`
	}
	_ = json.Unmarshal(data, &response) // llmContent is a list for some tools
	outcome := &Outcome{Failed: response.Error != nil}
	if kind != Shell {
		return outcome
	}
	text := strings.TrimSuffix(strings.TrimPrefix(response.Content, "<untrusted_context>\n"), "\n</untrusted_context>")
	outcome.Interrupted = strings.HasPrefix(text, "Command was cancelled")
	if !strings.HasPrefix(text, "Output: ") {
		return outcome
	}
	code := 0
	for {
		at := strings.LastIndexByte(text, '\n')
		name, value, _ := strings.Cut(text[at+1:], ": ")
		switch name {
		case "Process Group PGID", "Background PIDs":
			text = text[:max(at, 0)]
			continue
		case "Signal", "Error":
			outcome.Failed = true
			return outcome
		case "Exit Code":
			code, _ = strconv.Atoi(value)
		}
		outcome.ExitCode, outcome.Failed = &code, outcome.Failed || code != 0
		return outcome
	}
}

// Answer has nothing to say to a Permission: that hook is only a notice.
func (gemini) Answer(ev Event, a Answer) []byte {
	switch {
	case ev.Kind == ToolCall && a.Decision == Deny:
		return encode(reply{Decision: "deny", Reason: a.denial()})
	case ev.Kind == ToolCall && a.Decision == Allow && a.Input != nil:
		return encode(reply{Decision: "allow", Specific: &replyDetail{Hook: ev.Hook, ToolInput: a.Input}})
	case ev.Kind == ToolCall || ev.Kind == Permission:
		return encode(reply{})
	}
	return encode(replyTo(ev, a))
}
