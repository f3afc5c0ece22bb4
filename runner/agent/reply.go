package agent

import (
	"cmp"
	"encoding/json"
)

// reply is a hook's output. The agents share its outline.
type reply struct {
	Decision string       `json:"decision,omitempty"`
	Reason   string       `json:"reason,omitempty"`
	Specific *replyDetail `json:"hookSpecificOutput,omitempty"`
}

type replyDetail struct {
	Hook         string           `json:"hookEventName"`
	Context      string           `json:"additionalContext,omitempty"`
	ToolDecision Decision         `json:"permissionDecision,omitempty"`
	ToolReason   string           `json:"permissionDecisionReason,omitempty"`
	UpdatedInput json.RawMessage  `json:"updatedInput,omitempty"`
	ToolInput    json.RawMessage  `json:"tool_input,omitempty"`
	Permission   *permissionReply `json:"decision,omitempty"`
}

type permissionReply struct {
	Behavior     Decision        `json:"behavior"`
	Message      string          `json:"message,omitempty"`
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
	Grants       json.RawMessage `json:"updatedPermissions,omitempty"`
}

// denial is never empty, as an agent may ignore a denial that gives no reason.
func (a Answer) denial() string {
	return cmp.Or(a.Reason, "The user denied this.")
}

// replyTo builds the reply in the form that Claude Code and Codex share.
func replyTo(ev Event, a Answer) reply {
	detail := replyDetail{Hook: ev.Hook}
	switch {
	case ev.Kind == Stop && a.Continue != "":
		return reply{Decision: "block", Reason: a.Continue}
	case (ev.Kind == Prompt || ev.Kind == ToolResult) && a.Context != "":
		detail.Context = a.Context
	case ev.Kind == ToolCall && a.Decision == Allow:
		detail.ToolDecision, detail.UpdatedInput, detail.Context = Allow, a.Input, a.Context
	case ev.Kind == ToolCall && a.Decision == Deny:
		detail.ToolDecision, detail.ToolReason = Deny, a.denial()
	case ev.Kind == Permission && a.Decision == Allow:
		detail.Permission = &permissionReply{Behavior: Allow, UpdatedInput: a.Input}
		if a.ForSession {
			detail.Permission.Grants = ev.Tool.Grants
		}
	case ev.Kind == Permission && a.Decision == Deny:
		detail.Permission = &permissionReply{Behavior: Deny, Message: a.denial()}
	default:
		return reply{}
	}
	return reply{Specific: &detail}
}
