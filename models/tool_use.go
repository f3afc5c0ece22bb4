package models

import (
	"fmt"
	"strings"
	"time"
)

// KeptText is how many bytes of a tool's input, and of its result, are kept with its use.
const KeptText = 64 << 10

const keptSubject = 200

// ToolUse is one call of a tool with what went in and what came out. A ToolCall, by contrast, ties a call to a turn's changes.
type ToolUse struct {
	ID       int64    `json:"id"`
	RunID    string   `json:"-"`
	Turn     int      `json:"turn"` // as in ModelCall
	EventID  int64    `json:"eventId"`
	Key      string   `json:"-"`              // finds the call again when its result comes
	Subagent Optional `json:"subagent"`       // who made the call, if not the agent itself
	Starts   Optional `json:"startsSubagent"` // the subagent that the call started
	Name     string   `json:"name"`
	Subject  string   `json:"subject"` // the command or path, for a list

	Outcome    Outcome   `json:"outcome"`
	ExitCode   *int      `json:"exitCode"`
	At         time.Time `json:"at"`
	DurationMS *int64    `json:"durationMs"`

	Cut    bool     `json:"truncated"` // Input or Result was longer than KeptText
	Input  Optional `json:"input"`     // JSON or plain text; empty where it is not known
	Result Optional `json:"result"`
}

// SaveToolUse stores a new or changed tool use, cutting its texts to size.
func (db *DB) SaveToolUse(use *ToolUse) error {
	use.Cut = use.Cut || len(use.Input) > KeptText || len(use.Result) > KeptText
	use.Input, use.Result = leading(use.Input, KeptText), leading(use.Result, KeptText)
	use.Name, use.Subject, use.At = leading(use.Name, keptSubject), leading(use.Subject, keptSubject), use.At.UTC()
	return failed("store the tool call", db.write.Save(use))
}

func leading[T ~string](text T, size int) T {
	return T(strings.ToValidUTF8(string(text[:min(len(text), size)]), ""))
}

// ToolUse loads one of a run's tool uses.
func (db *DB) ToolUse(runID string, id int64) (*ToolUse, error) {
	return first[ToolUse](db.read.Where("run_id = ? AND id = ?", runID, id), fmt.Sprint("tool call ", id))
}

// UnendedToolUse loads the newest use with a key that has had no result.
func (db *DB) UnendedToolUse(runID, key string) (*ToolUse, error) {
	query := db.read.Where("run_id = ? AND key = ? AND duration_ms IS NULL", runID, key)
	return first[ToolUse](query.Order("id DESC"), "such tool call")
}

// RunningToolUse loads the newest use of a tool that still runs.
func (db *DB) RunningToolUse(runID, name string) (*ToolUse, error) {
	query := db.read.Where("run_id = ? AND outcome = 'running' AND name = ?", runID, name)
	return first[ToolUse](query.Order("id DESC"), "such tool call")
}

// NotedToolUse loads the use that a note is about.
func (db *DB) NotedToolUse(runID string, note ToolNote) (*ToolUse, error) {
	query := db.read.Where("run_id = ? AND key = ?", runID, note.Key)
	if !note.From.IsZero() {
		query = query.Where("at BETWEEN ? AND ?", note.From.UTC(), note.Until.UTC())
	}
	return first[ToolUse](query.Order("id DESC"), "such tool call")
}

// GiveUpToolUses marks as unreported the uses that began by a time and still run: one subagent's or the agent's own, or with nil all.
func (db *DB) GiveUpToolUses(runID string, subagent *string, by time.Time) error {
	query := db.write.Model(&ToolUse{}).Where("run_id = ? AND outcome = 'running' AND at <= ?", runID, by.UTC())
	if subagent != nil {
		query = query.Where("subagent = ?", *subagent)
	}
	return failed("end tool calls", query.Update("outcome", CallUnreported))
}

// CountToolUses counts a run's tool uses.
func (db *DB) CountToolUses(runID string) (count int64, err error) {
	err = failed("count tool calls", db.read.Model(&ToolUse{}).Where("run_id = ?", runID).Count(&count))
	return count, err
}
