package agenttest

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
)

func (m *Model) serveOpenAI(ctx context.Context, w http.ResponseWriter, body []byte) error {
	var in struct {
		Text  struct{ Format any }
		Input []struct {
			Type, Role      string
			Output, Content any
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return err
	}
	var request Request
	for _, item := range in.Input {
		if strings.HasSuffix(item.Type, "call_output") {
			request = append(request, Message{textOf(item.Output), true})
		} else if item.Role != "assistant" {
			request = append(request, Message{Text: textOf(item.Content)})
		}
	}
	text, tool, err := `{"title":"Scripted"}`, (*call)(nil), error(nil)
	if in.Text.Format == nil {
		if text, tool, err = m.next(ctx, request, func(s Step) []call { return []call{codexCall(s)} }); err != nil {
			return err
		}
	}
	if tool != nil && tool.name == "" {
		text, tool = text+textOf(tool.input), nil
	}

	id := m.newID("resp")
	events := []fields{{"type": "response.created", "response": fields{"id": id}}}
	addItem := func(item fields) {
		item["id"] = m.newID("item")
		events = append(events, fields{"type": "response.output_item.done", "output_index": len(events) - 1, "item": item})
	}
	if text != "" {
		phase := "final_answer"
		if tool != nil {
			phase = "commentary"
		}
		addItem(fields{"type": "message", "role": "assistant", "phase": phase, "content": []fields{{"type": "output_text", "text": text}}})
	}
	if tool != nil {
		item := fields{"type": "function_call", "call_id": m.newID("call"), "name": tool.name, "arguments": toJSON(tool.input)}
		switch tool.name {
		case "exec":
			item = fields{"type": "custom_tool_call", "call_id": item["call_id"], "name": tool.name, "input": tool.input}
		case "spawn_agent":
			item["namespace"] = "collaboration"
		}
		addItem(item)
	}
	return sendEvents(w, append(events, fields{"type": "response.completed", "response": fields{"id": id, "usage": fields{
		"input_tokens": 3100, "input_tokens_details": fields{"cached_tokens": 3000},
		"output_tokens": 50, "output_tokens_details": fields{"reasoning_tokens": 10}, "total_tokens": 3150,
	}}})...)
}

// codexCall spells a step for Codex, whose models reach most tools from a
// script. A call without a name is text.
func codexCall(s Step) call {
	script := func(tool string, input any) call {
		return call{"exec", "text(await tools." + tool + "(" + toJSON(input) + "));"}
	}
	switch s.action {
	case write, edit:
		return script("apply_patch", s.patch())
	case escalated:
		return script("exec_command", fields{"cmd": s.text, "sandbox_permissions": "require_escalated", "justification": "It needs more access"})
	case subagent:
		return call{"spawn_agent", fields{"task_name": "side", "message": s.text, "fork_turns": "none"}}
	case question:
		return call{"request_user_input_async", fields{"questions": []fields{{"title": s.text, "options": s.options}}}}
	case plan:
		return call{"", "<proposed_plan>\n" + s.text + "\n</proposed_plan>"}
	default:
		return script("exec_command", fields{"cmd": s.text})
	}
}

// patch spells a write or an edit for apply_patch.
func (s Step) patch() string {
	marked := func(mark, text string) string {
		return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark) + "\n"
	}
	body := "*** Add File: " + s.path + "\n"
	if s.action == edit {
		body = "*** Update File: " + s.path + "\n@@\n" + marked("-", s.old)
	}
	return "*** Begin Patch\n" + body + marked("+", s.text) + "*** End Patch\n"
}
