package agent

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

func (gemini) LeftOut() string {
	return "Gemini CLI leaves its side calls, such as those of its model router, out of its transcript."
}

// Transcript: Parse cannot follow the link in a run's own home once the run has been cleared away.
// The file is then sought in this user's home. Its name holds the session's id, so no other is taken for it.
func (gemini) Transcript(ev Event, _ Detail) Transcript {
	path := ev.TranscriptPath
	if _, rest, ok := strings.Cut(path, "/"+geminiHomeName+"/"); ok {
		path = filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), os.Getenv("HOME")), rest)
	}
	return Transcript{Path: path, Session: ev.SessionID}
}

func (gemini) Subagents(t Transcript) []Transcript {
	if t.Subagent != "" || !filepath.IsLocal(t.Session) {
		return nil
	}
	return subagentFiles(filepath.Join(filepath.Dir(t.Path), t.Session), "", t.Session)
}

type geminiLine struct {
	Type, ID, SessionID, Model string

	Timestamp timestamp
	Content   json.RawMessage
	Tokens    struct{ Input, Output, Cached, Thoughts, Tool tokenCount }
	ToolCalls []struct {
		Name, Status, AgentID string

		Args      json.RawMessage
		Timestamp timestamp
	}
}

// ReadLine passes over $rewindTo and $patch: they change what the model is told next, not what was used.
func (gemini) ReadLine(data []byte, _ string) (Entry, error) {
	var line geminiLine
	if err := decodeLine(data, &line); err != nil {
		return Entry{}, err
	}
	entry := Entry{Known: line.SessionID != "" || line.ID != "" && among(line.Type, "user gemini"), At: line.Timestamp.Time}
	switch used := line.Tokens; {
	case line.Type == "gemini":
		entry.Tools = line.toolNotes()
		if line.Model != "" || used.Input.n != nil { // with neither, it is Gemini's own note of a tool call
			entry.Call = &ModelCall{
				ID: line.ID, Model: line.Model, State: CallDone, CacheRead: used.Cached.n,
				Input: plus(used.Input.n, orZero(used.Tool.n)-orZero(used.Cached.n)), Output: plus(used.Output.n, orZero(used.Thoughts.n)),
			}
		}
	case line.Type == "user":
		entry.Instructions = geminiInstructions(line.Content)
	case line.Type == "error":
		entry.Incident = failedRequest
	case line.Type == "info" && string(line.Content) == `"Request cancelled."`:
		entry.Incident = cutRequest
	}
	return entry, nil
}

// toolNotes tells of the calls that have ended. Hooks give neither a subagent's id nor the end of a refused call.
func (line *geminiLine) toolNotes() (notes []ToolNote) {
	for _, call := range line.ToolCalls {
		if !among(call.Status, "success error cancelled") {
			continue
		}
		tool := Tool{Name: call.Name, Input: call.Args}
		tool.describe(geminiToolKind(tool.Name))
		note := ToolNote{Key: tool.RecordKey(), Until: call.Timestamp.Time, Starts: call.AgentID}
		if call.Status != "success" {
			note.Outcome = &Outcome{Failed: call.Status == "error", Interrupted: call.Status == "cancelled"}
		}
		notes = append(notes, note)
	}
	return notes
}

func geminiInstructions(content json.RawMessage) (files []Instruction) {
	var parts []struct{ Text string }
	if json.Unmarshal(content, &parts) != nil || len(parts) == 0 {
		return nil
	}
	text := strings.TrimSpace(parts[0].Text)
	if !strings.HasPrefix(text, "<session_context>") && !strings.HasPrefix(text, "<loaded_context>") {
		return nil
	}
	for line := range strings.Lines(text) {
		if path, ok := strings.CutPrefix(line, "--- Context from: "); ok {
			files = append(files, Instruction{Name: strings.TrimSuffix(strings.TrimSpace(path), " ---")})
		}
	}
	return files
}
