package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

// grok is the adapter for xAI's Grok Build. It takes hooks only from its own folder, so a launch adds none.
type grok struct{ defaults }

func (grok) ID() string   { return "grok" }
func (grok) Name() string { return "Grok" }

func (grok) Traits() Traits {
	return Traits{
		NeedsInstall: true, IgnoresPromptContext: true, ReportsInterrupts: true, StartsSessionAtPrompt: true,
		InterruptKeys: keyCtrlC, ClearDraftKeys: keyCtrlC,
	}
}

func (grok) isSession(args []string) bool {
	return runs(args, "grok") && grammar{
		exits: "-h --help -v --version",
		valued: `--agent --agents --allow --cwd --debug-file --deny --disallowed-tools --json-schema --leader-socket --max-turns
			-m --model --output-format -p --single --permission-mode --prompt-file --prompt-json --reasoning-effort --rules
			-s --session-id --sandbox --system-prompt-override --tools --worktree-ref`,
		commands: `clone completions cursor-worker doctor du export help inspect leader login logout mcp memory models plugin
			sessions setup trace update usage v version worktree wrap`,
	}.isSession(args)
}

func (grok) Launch(l Launch) (Launch, error) {
	if _, err := os.Stat(l.grokHooks()); err != nil && l.Review {
		return l, errors.New("review mode needs hooks, which Grok cannot be given for one launch: run `viewport install grok` first")
	}
	return l, l.check()
}

type grokPayload struct {
	Hook     string `json:"hookEventName"`
	HookName string `json:"hook_event_name"`
	Message  string `json:"lastAssistantMessage"`

	SessionID, TranscriptPath, Cwd, PromptID, Prompt, SubagentType, Reason, Error string

	ToolName, ToolUseID   string
	ToolInput, ToolResult json.RawMessage
	DurationMS            float64
	IsBackgrounded        bool
}

func (p grokPayload) kind() Kind {
	if p.Hook == "stop" && p.Reason != "end_turn" {
		return Other // one more comes at the exit
	}
	return cmp.Or(map[string]Kind{
		"session_start": SessionStart, "session_end": SessionEnd, "user_prompt_submit": Prompt,
		"pre_tool_use": ToolCall, "post_tool_use": ToolResult, "post_tool_use_failure": ToolResult,
		"stop": Stop, "stop_failure": Stop, "stop_cancelled": Interrupt, "subagent_stop": SubagentStop,
	}[p.Hook], Other)
}

func (grok) Parse(data []byte) (Event, error) {
	var p grokPayload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, fmt.Errorf("read hook payload: %w", err)
	}
	common := payload{
		Hook: cmp.Or(p.Hook, p.HookName), SessionID: p.SessionID, TranscriptPath: p.TranscriptPath, Cwd: p.Cwd, Prompt: p.Prompt,
		Message: p.Message, ToolName: p.ToolName, ToolID: p.ToolUseID, ToolInput: p.ToolInput,
	}
	if p.SubagentType != "" {
		common.AgentID = p.SessionID
	}
	ev, err := common.event(p.kind())
	ev.TurnID = p.PromptID
	if p.Hook == "stop_failure" {
		ev.Failure = cmp.Or(p.Error, "unknown")
	}
	if ev.Tool != nil {
		ev.Tool.describe(cmp.Or(map[string]ToolKind{
			"write": Write, "search_replace": Edit, "run_terminal_command": Shell, "ask_user_question": Question,
			"read_file": Read, "list_dir": Read, "grep": Read, "todo_write": Read, "web_search": Read, "web_fetch": Read,
		}[p.ToolName], OtherTool))
	}
	if ev.Kind == ToolResult {
		ev.Tool.Outcome = p.outcome()
	}
	return ev, err
}

func (p grokPayload) outcome() *Outcome {
	var result struct {
		ExitCode *int `json:"exit_code"`
	}
	if !p.IsBackgrounded {
		_ = json.Unmarshal(p.ToolResult, &result) // a long result is cut, and comes as a string
	}
	return &Outcome{
		ExitCode: result.ExitCode, Failed: p.Hook == "post_tool_use_failure" || result.ExitCode != nil && *result.ExitCode != 0,
		Duration: time.Duration(p.DurationMS * float64(time.Millisecond)),
	}
}

func (grok) Answer(ev Event, a Answer) []byte {
	var r reply
	switch {
	case ev.Kind == Stop && a.Continue != "":
		r = reply{Decision: "block", Reason: a.Continue}
	case ev.Kind == ToolResult && a.Context != "":
		r.Specific = &replyDetail{Hook: "PostToolUse", Context: a.Context}
	case ev.Kind == ToolCall && a.Decision == Deny:
		r = reply{Decision: "deny", Reason: a.denial()}
	case ev.Kind == ToolCall && a.Decision == Allow:
		r = reply{Decision: "allow", Specific: &replyDetail{Hook: "PreToolUse", UpdatedInput: a.Input}}
	}
	return encode(r)
}
