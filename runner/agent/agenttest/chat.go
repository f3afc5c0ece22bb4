package agenttest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// What each answer of the Chat Completions API costs, in the terms of agent.ModelCall, and at the prices that New configures.
const (
	ChatInput, ChatOutput, ChatCacheRead = 800, 50, 200
	ChatCost                             = 0.00092
)

// serveChat answers the agent whose id starts the path, since their tools differ.
func (m *Model) serveChat(ctx context.Context, w http.ResponseWriter, body []byte, id string) error {
	var in struct {
		Model    string
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content any
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return err
	}
	var request Request
	for _, message := range in.Messages {
		if message.Role != "assistant" {
			request = append(request, Message{textOf(message.Content), message.Role == "tool"})
		}
	}
	text, tool, err := "Scripted", (*call)(nil), error(nil)
	if len(in.Tools) > 1 {
		if text, tool, err = m.next(ctx, request, func(s Step) []call { return []call{chatCall(s, id, in.Model)} }); err != nil {
			return err
		}
	}
	delta, finish := fields{"role": "assistant", "content": text}, "stop"
	if tool != nil {
		function := fields{"name": tool.name, "arguments": toJSON(tool.input)}
		delta["tool_calls"], finish = []fields{{"index": 0, "id": m.newID("call"), "type": "function", "function": function}}, "tool_calls"
	}
	response := m.newID("chat")
	chunk := func(choices []fields, usage fields) fields {
		return fields{"id": response, "object": "chat.completion.chunk", "created": 1, "model": in.Model, "choices": choices, "usage": usage}
	}
	err = sendEvents(w,
		chunk([]fields{{"index": 0, "delta": delta}}, nil),
		chunk([]fields{{"index": 0, "delta": fields{}, "finish_reason": finish}}, nil),
		chunk([]fields{}, fields{
			"prompt_tokens": ChatInput + ChatCacheRead, "prompt_tokens_details": fields{"cached_tokens": ChatCacheRead},
			"completion_tokens": ChatOutput, "completion_tokens_details": fields{"reasoning_tokens": 10},
			"total_tokens": ChatInput + ChatCacheRead + ChatOutput,
		}))
	if err == nil {
		_, err = io.WriteString(w, "data: [DONE]\n\n")
	}
	return err
}

func chatCall(s Step, id, model string) call {
	changesFile := s.action == write || s.action == edit
	switch {
	case changesFile && strings.HasPrefix(model, "gpt-5"):
		return call{"apply_patch", fields{"patchText": s.patch()}}
	case s.action == write:
		return call{"write", fields{map[string]string{"grok": "file_path", "opencode": "filePath", "pi": "path"}[id]: s.path, "content": s.text}}
	case s.action == edit:
		return map[string]call{
			"grok":     {"search_replace", fields{"file_path": s.path, "old_string": s.old, "new_string": s.text}},
			"opencode": {"edit", fields{"filePath": s.path, "oldString": s.old, "newString": s.text}},
			"pi":       {"edit", fields{"path": s.path, "edits": []fields{{"oldText": s.old, "newText": s.text}}}},
		}[id]
	case s.action == subagent:
		return call{"task", fields{"description": "Side task", "prompt": s.text, "subagent_type": "general"}}
	case s.action == question:
		return call{"question", s.questions("multiple", false)}
	case id == "grok":
		return call{"run_terminal_command", fields{"command": s.text, "description": "Run it"}}
	}
	return call{"bash", fields{"command": s.text}}
}
