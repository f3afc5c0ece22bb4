package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"syscall"
)

// payload is a hook's input, in Claude Code's form.
type payload struct {
	Hook        string        `json:"hook_event_name"`
	Session     string        `json:"session_id"`
	Cwd         string        `json:"cwd"`
	PromptID    string        `json:"prompt_id,omitempty"`
	Prompt      string        `json:"prompt,omitempty"`
	Message     string        `json:"last_assistant_message,omitempty"`
	Tool        string        `json:"tool_name,omitempty"`
	ToolID      string        `json:"tool_use_id,omitempty"`
	Input       *toolInput    `json:"tool_input,omitempty"`
	Response    *toolResponse `json:"tool_response,omitempty"`
	Error       string        `json:"error,omitempty"`
	DurationMS  int64         `json:"duration_ms,omitempty"`
	Suggestions []suggestion  `json:"permission_suggestions,omitempty"`
}

type toolInput struct {
	Path      string            `json:"file_path,omitempty"`
	Content   string            `json:"content,omitempty"`
	Old       string            `json:"old_string,omitempty"`
	New       string            `json:"new_string,omitempty"`
	Command   string            `json:"command,omitempty"`
	Questions []question        `json:"questions,omitempty"`
	Answers   map[string]string `json:"answers,omitempty"`
}

type question struct {
	Text    string   `json:"question"`
	Options []option `json:"options"`
}

type option struct {
	Label string `json:"label"`
}

type toolResponse struct {
	Stdout string `json:"stdout"`
}

type suggestion struct {
	Type     string `json:"type"`
	Behavior string `json:"behavior"`
	Rules    []rule `json:"rules"`
}

type rule struct {
	Tool string `json:"toolName"`
}

// reply is a hook's output.
type reply struct {
	Decision, Reason string
	Detail           struct {
		PermissionDecision, PermissionDecisionReason, AdditionalContext string
		UpdatedInput                                                    *toolInput
		Decision                                                        verdict
	} `json:"hookSpecificOutput"`
}

// verdict settles a permission request.
type verdict struct {
	Behavior, Message  string
	UpdatedInput       *toolInput
	UpdatedPermissions []suggestion
}

type hook struct {
	command, session, cwd string
}

// call runs the hook. As with a real agent, one that fails has no opinion.
func (h hook) call(ctx context.Context, p payload) reply {
	p.Session, p.Cwd = h.session, h.cwd
	input, err := json.Marshal(p)
	if err != nil || h.command == "" {
		return reply{}
	}
	cmd := shellCommand(ctx, h.command)
	cmd.Stdin = bytes.NewReader(input)
	var r reply
	if output, err := cmd.Output(); err != nil || json.Unmarshal(output, &r) != nil {
		return reply{}
	}
	return r
}

// shellCommand is ended, with its children, when ctx is.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
