package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

func (codex) Parse(data []byte) (Event, error) {
	var p struct {
		payload
		TurnID string `json:"turn_id"`
	}
	ev, err := p.decodeEvent(data, &p, hookKind)
	if err != nil {
		return ev, err
	}
	ev.TurnID = p.TurnID
	tool := ev.Tool
	if tool == nil {
		return ev, nil
	}
	kind := codexToolKind(tool.Name)
	if kind == Edit {
		kind = describePatch(tool)
	}
	tool.describe(kind)
	if ev.Kind == ToolResult {
		tool.Outcome = &Outcome{}
		// A shell call's response is its bare output, which proves nothing.
		var response string
		var code int
		if kind != Shell && json.Unmarshal(p.ToolResponse, &response) == nil {
			_, _ = fmt.Sscanf(response, "Exit code: %d", &code) // other tools report none
			tool.Outcome.Failed = code != 0
		}
	}
	return ev, nil
}

func codexToolKind(name string) ToolKind {
	switch {
	case name == "Bash":
		return Shell
	case name == "apply_patch":
		return Edit
	case strings.HasPrefix(name, "request_user_input"):
		return Question
	case among(name, "view_image update_plan list_mcp_resources list_mcp_resource_templates read_mcp_resource"):
		return Read
	}
	return OtherTool
}

// Answer leaves out what Codex would reject as a malformed reply.
func (codex) Answer(ev Event, a Answer) []byte {
	switch {
	case ev.Kind == ToolCall && a.Decision == Allow && a.Input == nil:
		a.Decision = "" // an allow only serves to carry new input
	case ev.Kind == Permission && a.Decision == Allow && a.Input != nil:
		a.Decision = "" // allowing would run the call unedited
	}
	return encode(replyTo(ev, a))
}

// transcriptTail is how much of a transcript's end Outcomes reads.
const transcriptTail = 16 << 20

func (codex) Outcomes(transcriptPath string) (map[string]Outcome, error) {
	data, err := readTail(transcriptPath, transcriptTail)
	if err != nil {
		return nil, fmt.Errorf("read transcript: %w", err)
	}
	outcomes := map[string]Outcome{}
	for line := range bytes.Lines(data) {
		var record struct {
			Payload struct {
				Type string
				Item struct {
					Type, ID, Status string
					ExitCode         *int `json:"exit_code"`
				}
			}
		}
		// The first and the last line may be cut short.
		if !bytes.Contains(line, []byte(`"CommandExecution"`)) || json.Unmarshal(line, &record) != nil {
			continue
		}
		if item := record.Payload.Item; record.Payload.Type == "item_completed" && item.Type == "CommandExecution" {
			outcomes[item.ID] = Outcome{ExitCode: item.ExitCode, Failed: item.Status != "completed" || item.ExitCode != nil && *item.ExitCode != 0}
		}
	}
	return outcomes, nil
}

func readTail(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-limit), limit))
}
