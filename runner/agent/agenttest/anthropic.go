package agenttest

import (
	"context"
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
)

func (m *Model) serveAnthropic(ctx context.Context, w http.ResponseWriter, body []byte) error {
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
		if message.Role == "assistant" {
			continue
		}
		blocks, isList := message.Content.([]any)
		if !isList {
			request = append(request, Message{Text: textOf(message.Content)})
		}
		for _, block := range blocks {
			block, _ := block.(map[string]any)
			request = append(request, Message{textOf(block["text"]) + textOf(block["content"]), block["type"] == "tool_result"})
		}
	}
	text, tool, err := `{"title":"Scripted"}`, (*call)(nil), error(nil)
	if len(in.Tools) > 0 {
		if text, tool, err = m.next(ctx, request, func(s Step) []call { return m.claudeCalls(s, body) }); err != nil {
			return err
		}
	}

	events := []fields{{"type": "message_start", "message": fields{
		"id": m.newID("msg"), "type": "message", "role": "assistant", "model": in.Model, "content": []fields{},
		"usage": fields{"input_tokens": 100, "cache_read_input_tokens": 3000, "cache_creation_input_tokens": 200, "output_tokens": 1},
	}}}
	index, stop := 0, "end_turn"
	addBlock := func(start, delta fields) {
		events = append(events,
			fields{"type": "content_block_start", "index": index, "content_block": start},
			fields{"type": "content_block_delta", "index": index, "delta": delta},
			fields{"type": "content_block_stop", "index": index})
		index++
	}
	if text != "" {
		addBlock(fields{"type": "text", "text": ""}, fields{"type": "text_delta", "text": text})
	}
	if tool != nil {
		stop = "tool_use"
		addBlock(fields{"type": "tool_use", "id": m.newID("toolu"), "name": tool.name, "input": fields{}},
			fields{"type": "input_json_delta", "partial_json": toJSON(tool.input)})
	}
	return sendEvents(w, append(events,
		fields{"type": "message_delta", "delta": fields{"stop_reason": stop}, "usage": fields{"output_tokens": 50}},
		fields{"type": "message_stop"})...)
}

func (m *Model) claudeCalls(s Step, request []byte) []call {
	path := filepath.Join(m.project, s.path)
	switch s.action {
	case write:
		return []call{{"Write", fields{"file_path": path, "content": s.text}}}
	case edit: // Claude Code edits only what it has read
		return []call{{"Read", fields{"file_path": path}}, {"Edit", fields{"file_path": path, "old_string": s.old, "new_string": s.text}}}
	case subagent:
		return []call{{"Agent", fields{"description": "Side task", "prompt": s.text, "subagent_type": "general-purpose"}}}
	case question:
		return []call{{"AskUserQuestion", s.questions("multiSelect", false)}}
	case plan: // a plan is a file, which the request names
		file := regexp.MustCompile(`/[\w./-]+/plans/[\w-]+\.md`).Find(request)
		return []call{{"Write", fields{"file_path": string(file), "content": s.text}}, {"ExitPlanMode", fields{}}}
	default:
		return []call{{"Bash", fields{"command": s.text, "description": "Run a command"}}}
	}
}
