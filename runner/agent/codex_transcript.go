package agent

import (
	"cmp"
	"encoding/json"
)

func (codex) LeftOut() string {
	return "Codex leaves the call that makes a session's title out of its transcript."
}

// Transcript: a subagent's reports name its own file, except its stop, which names the parent's too.
func (codex) Transcript(ev Event, detail Detail) Transcript {
	return Transcript{cmp.Or(detail.subagentFile, ev.TranscriptPath), ev.SessionID, ev.SubagentID}
}

func (codex) Subagents(Transcript) []Transcript { return nil }

type codexLine struct {
	Type      string
	Timestamp timestamp
	Payload   struct {
		Type, ID, Model string

		Thread   string `json:"thread_id"`
		Response string `json:"response_id"`
		Error    json.RawMessage
		Usage    struct {
			Input      tokenCount `json:"input_tokens"`
			Output     tokenCount `json:"output_tokens"`
			CacheRead  tokenCount `json:"cached_input_tokens"`
			CacheWrite tokenCount `json:"cache_write_input_tokens"`
		}
		Item struct {
			Type, ID, Status, Kind string

			ExitCode *int   `json:"exit_code"`
			Subagent string `json:"agent_thread_id"`
		}
		State struct {
			Instructions struct{ Directory, Text string } `json:"agents_md"`
		}
	}
}

// ReadLine counts usage records alone. The token_count events repeat them as running totals, which
// a subagent may inherit from its parent or start from zero, with nothing to say which.
func (codex) ReadLine(data []byte, thread string) (Entry, error) {
	var line codexLine
	if err := decodeLine(data, &line); err != nil {
		return Entry{}, err
	}
	entry, p := Entry{Known: among(line.Type, "session_meta event_msg response_item token_usage_record"), At: line.Timestamp.Time}, line.Payload
	switch {
	case line.Type == "session_meta":
		entry.Thread = p.ID
	case thread != "" && p.Thread != "" && p.Thread != thread: // a fork starts with its parent's history
	case line.Type == "token_usage_record":
		used := p.Usage
		entry.Call = &ModelCall{
			ID: p.Thread + "/" + cmp.Or(p.Response, entry.At.String()), Model: p.Model, State: CallDone,
			Input:  plus(used.Input.n, -orZero(used.CacheRead.n)-orZero(used.CacheWrite.n)),
			Output: used.Output.n, CacheRead: used.CacheRead.n, CacheWrite: used.CacheWrite.n,
		}
	case p.State.Instructions.Text != "":
		entry.Instructions = []Instruction{{cmp.Or(p.State.Instructions.Directory, "AGENTS.md"), "The AGENTS.md files that apply here; Codex does not name each"}}
	case p.Type == "turn_aborted":
		entry.Incident = cutRequest
	case p.Type == "task_complete" && p.Error != nil && string(p.Error) != "null":
		entry.Incident = failedRequest
	case p.Type == "item_completed" && p.Item.Type == "CommandExecution":
		failed := p.Item.Status != "completed" || p.Item.ExitCode != nil && *p.Item.ExitCode != 0
		entry.Tools = []ToolNote{{Key: p.Item.ID, Outcome: &Outcome{ExitCode: p.Item.ExitCode, Failed: failed}}}
	case p.Item.Type == "SubAgentActivity" && p.Item.Kind == "started":
		entry.Tools = []ToolNote{{Key: p.Item.ID, Starts: p.Item.Subagent}}
	}
	return entry, nil
}
