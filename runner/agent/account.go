package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"
)

// Accountant is an Adapter whose agent tells of its model calls, in Event.Usage or as a Transcriber.
type Accountant interface {
	// LeftOut names, in a sentence, the calls that the agent is known to make and not report. It is empty if there are none.
	LeftOut() string
}

// Transcriber is an Accountant whose agent writes its model calls to files, a JSON object to a line.
type Transcriber interface {
	Accountant
	// Transcript names the file that a hook report points to. Its Path is empty if there is none.
	Transcript(Event, Detail) Transcript
	// Subagents lists the files that lie beside one.
	Subagents(Transcript) []Transcript
	// ReadLine reads one line of a file. Thread is the first Entry.Thread that the file gave.
	ReadLine(line []byte, thread string) (Entry, error)
}

// Transcript is a file in which an agent or one of its subagents records a session.
type Transcript struct {
	Path, Session, Subagent string
}

// Entry is what one line of a transcript says.
type Entry struct {
	Known  bool // the line is of the agent's format
	At     time.Time
	Thread string
	Call   *ModelCall
	// Ends is the ID of an earlier, started call for which Call now stands.
	Ends string
	// Incident says what happened that may have left a call uncounted.
	Incident     string
	Tools        []ToolNote
	Instructions []Instruction
	// Totals is the agent's own count for the whole session, by model.
	Totals []ModelCall
}

// ToolNote adds to what the hooks say of a tool call.
type ToolNote struct {
	// Key is the call's RecordKey. Where that is no id, the call began between Entry.At and Until.
	Key     string
	Until   time.Time
	Starts  string // the subagent that the call started
	Outcome *Outcome
}

// RecordKey is equal for a call, its result and its mention in a transcript, which does not say where it was made.
func (t Tool) RecordKey() string {
	if t.ID == "" && len(t.Files) > 0 {
		return t.Name + " " + filepath.Base(t.Files[0].Path)
	}
	return cmp.Or(t.ID, t.Key)
}

// Subject is what a call acts on, in a line.
func (t Tool) Subject() string {
	var paths []string
	for _, file := range t.Files {
		paths = append(paths, file.Path)
	}
	var in struct {
		Pattern     string `json:"pattern"`
		Query       string `json:"query"`
		URL         string `json:"url"`
		Path        string `json:"path"`
		FilePath    string `json:"filePath"`
		Description string `json:"description"`
		Prompt      string `json:"prompt"`
		Message     string `json:"message"`
		File        string `json:"file_path"`
	}
	DecodeInput(t.Input, &in)
	subject := cmp.Or(t.Command, strings.Join(paths, ", "), in.Pattern, in.Query, in.URL, in.File, in.FilePath, in.Path, in.Description, in.Prompt, in.Message)
	if t.Command == "" && t.Cwd != "" {
		subject = strings.ReplaceAll(subject, t.Cwd+"/", "")
	}
	return subject
}

// Instruction is a file that the agent read into its model's instructions.
type Instruction struct {
	Name, Detail string
}

// Detail is the part of a hook's payload that only the record of calls needs.
type Detail struct {
	Result       string // a tool's, as JSON or plain text
	Starts       string // the subagent that the tool started
	Instruction  Instruction
	NewSession   bool // the session starts here, with no past
	subagentFile string
}

// ReadDetail reads a payload that an adapter has parsed.
func ReadDetail(payload []byte) Detail {
	var p struct {
		Response     json.RawMessage `json:"tool_response"`
		Tool         string          `json:"tool_name"`
		Source       string          `json:"source"`
		Error        string          `json:"error"`
		Started      string          `json:"started_agent_id"`
		SubagentFile string          `json:"agent_transcript_path"`
		File         string          `json:"file_path"`
		MemoryType   string          `json:"memory_type"`
	}
	_ = json.Unmarshal(payload, &p) // a member of another type is skipped
	var response struct{ AgentID, LLMContent string }
	var text string
	if json.Unmarshal(p.Response, &text) != nil {
		_ = json.Unmarshal(p.Response, &response)
		text = cmp.Or(response.LLMContent, string(bytes.TrimSpace(p.Response)))
	}
	detail := Detail{Result: cmp.Or(text, p.Error), Starts: p.Started, NewSession: p.Source == "startup", subagentFile: p.SubagentFile}
	if among(p.Tool, "Agent Task") {
		detail.Starts = response.AgentID
	}
	if p.MemoryType != "" {
		detail.Instruction = Instruction{p.File, p.MemoryType}
	}
	return detail
}
