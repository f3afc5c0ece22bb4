package agenttest

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"path"
	"regexp"
	"strings"
)

func (m *Model) serveGemini(ctx context.Context, w http.ResponseWriter, body []byte, urlPath string) error {
	var in struct {
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *struct{ Response any }
			}
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return err
	}
	model, method, _ := strings.Cut(path.Base(urlPath), ":")
	response := func(parts ...fields) fields {
		return fields{
			"modelVersion": model, "responseId": m.newID("resp"),
			"candidates": []fields{{"index": 0, "finishReason": "STOP", "content": fields{"role": "model", "parts": parts}}},
			"usageMetadata": fields{
				"promptTokenCount": 3100, "cachedContentTokenCount": 3000,
				"candidatesTokenCount": 40, "thoughtsTokenCount": 10, "totalTokenCount": 3150,
			},
		}
	}
	if method != "streamGenerateContent" { // Gemini asks which model to use, and who speaks next
		return sendJSON(w, response(fields{"text": toJSON(fields{
			"reasoning": "scripted", "complexity_reasoning": "scripted", "complexity_score": 10, "model_choice": "flash", "next_speaker": "user",
		})}))
	}

	var request Request
	for _, content := range in.Contents {
		for _, part := range content.Parts {
			if part.FunctionResponse != nil {
				request = append(request, Message{textOf(part.FunctionResponse.Response), true})
			} else if content.Role == "user" {
				request = append(request, Message{Text: part.Text})
			}
		}
	}
	text, tool, err := m.next(ctx, request, func(s Step) []call { return geminiCalls(s, body) })
	if err != nil {
		return err
	}
	if tool == nil && bytes.Contains(body, []byte(`"name":"complete_task"`)) { // how a subagent ends
		tool = &call{"complete_task", fields{"result": fields{"response": text}}}
	}
	var parts []fields
	if text != "" {
		parts = append(parts, fields{"text": text})
	}
	if tool != nil {
		parts = append(parts, fields{"functionCall": fields{"name": tool.name, "args": tool.input}, "thoughtSignature": "c2NyaXB0"})
	}
	return sendEvents(w, response(parts...))
}

func geminiCalls(s Step, request []byte) []call {
	switch s.action {
	case write:
		return []call{{"write_file", fields{"file_path": s.path, "content": s.text}}}
	case edit:
		return []call{{"replace", fields{"file_path": s.path, "instruction": "Make the edit", "old_string": s.old, "new_string": s.text}}}
	case subagent:
		return []call{{"invoke_agent", fields{"agent_name": "generalist", "prompt": s.text}}}
	case question:
		return []call{{"ask_user", s.questions("type", "choice")}}
	case plan: // a plan is a file, in a folder that the system prompt names
		folder := regexp.MustCompile(`/\w[\w./-]+/plans`).Find(request)
		return []call{
			{"write_file", fields{"file_path": string(folder) + "/plan.md", "content": s.text}},
			{"exit_plan_mode", fields{"plan_filename": "plan.md"}},
		}
	default:
		return []call{{"run_shell_command", fields{"command": s.text, "description": "Run a command"}}}
	}
}
