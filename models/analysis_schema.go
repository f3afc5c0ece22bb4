package models

import "strings"

// CopyTable is a table of a run's frozen copy.
type CopyTable struct {
	Name    string       `json:"name"`
	About   string       `json:"about"`
	Columns []CopyColumn `json:"columns"`
	from    string       // the rest of the query that fills it, given the run's id; empty if the recording fills it
}

// CopyColumn is a column of a CopyTable.
type CopyColumn struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	About  string `json:"about"`
	source string
}

// The places in CopyTables of those that the recording fills.
const eventsTable, linesTable = 0, 1

// CopyTables is the schema of a run's copy. The first column of each table is its key.
func CopyTables() []CopyTable {
	const integer, text = "INTEGER", "TEXT"
	return []CopyTable{
		{"events", "The recording", []CopyColumn{
			{"id", integer, "", ""},
			{"at", text, "", ""},
			{"type", text, "output, input, resize, status or hook", ""},
			{"stream", text, "stderr, where a pipe tells it apart", ""},
			{"data", text, "what was printed, escapes included; otherwise JSON", ""},
		}, ""},
		{"lines", "The transcript", []CopyColumn{
			{"number", integer, "", ""},
			{"event_id", integer, "the event that wrote it", ""},
			{"at", text, "", ""},
			{"text", text, "", ""},
		}, ""},
		{"turns", "Turns, and changes between them", []CopyColumn{
			{"id", integer, "", "id"},
			{"number", integer, "NULL between turns", "iif(origin = 'between', NULL, number)"},
			{"prompt", text, "", "nullif(prompt, '')"},
			{"reply", text, "", "nullif(message, '')"},
			{"state", text, "open, closed or interrupted", "state"},
			{"review", text, "pending, approved, rejected or undone", "nullif(review, '')"},
			{"files", integer, "", "iif(unavailable = '', file_count, NULL)"},
			{"added", integer, "lines", "iif(unavailable = '', added, NULL)"},
			{"removed", integer, "lines", "iif(unavailable = '', removed, NULL)"},
			{"unavailable", text, "why its changes are not known", "nullif(unavailable, '')"},
			{"start_event_id", integer, "", "nullif(start_event, 0)"},
			{"end_event_id", integer, "", "iif(state = 'open', NULL, end_event)"},
			{"started_at", text, "", "started_at"},
			{"completed_at", text, "", "completed_at"},
		}, "turns WHERE run_id = ? ORDER BY id"},
		{"files", "What each turn changed", []CopyColumn{
			{"id", integer, "", "NULL"},
			{"turn_id", integer, "", "turn_id"},
			{"turn", integer, "its number; NULL between turns", "iif(origin = 'between', NULL, number)"},
			{"path", text, "", "path"},
			{"old_path", text, "", "nullif(old_path, '')"},
			{"change", text, "added, modified, deleted or renamed", "change"},
			{"source", text, "write, edit, shell or unknown", "source"},
			{"layer", text, "", "nullif(layer, '')"},
			{"added", integer, "lines; NULL with no diff", "iif(binary OR note <> '', NULL, f.added)"},
			{"removed", integer, "lines; NULL with no diff", "iif(binary OR note <> '', NULL, f.removed)"},
			{"binary", integer, "0 or 1", "binary"},
			{"undone", integer, "0 or 1", "undone"},
		}, "turns JOIN turn_files f ON turn_id = turns.id WHERE run_id = ? ORDER BY turns.id, path"},
		{"tool_calls", "Calls of tools", []CopyColumn{
			{"id", integer, "", "id"},
			{"turn", integer, "its number", "turn"},
			{"event_id", integer, "", "nullif(event_id, 0)"},
			{"at", text, "", "at"},
			{"subagent", text, "who called, if not the agent itself", "nullif(subagent, '')"},
			{"name", text, "", "name"},
			{"subject", text, "the command or path", "nullif(subject, '')"},
			{"outcome", text, "running, done, failed, interrupted, denied or unreported", "outcome"},
			{"exit_code", integer, "", "exit_code"},
			{"duration_ms", integer, "", "duration_ms"},
			{"truncated", integer, "1 if input or result was cut", "cut"},
			{"input", text, "JSON or plain text", "nullif(input, '')"},
			{"result", text, "", "nullif(result, '')"},
		}, "tool_uses WHERE run_id = ? ORDER BY at"},
		{"model_calls", "Calls of models", []CopyColumn{
			{"id", integer, "", "id"},
			{"turn", integer, "its number", "turn"},
			{"at", text, "", "at"},
			{"subagent", text, "", "nullif(subagent, '')"},
			{"model", text, "NULL if unattributed", "nullif(model, '')"},
			{"alias", text, "", "nullif(alias, '')"},
			{"state", text, "started, done or failed", "state"},
			{"input", integer, "tokens, without cached ones", "input"},
			{"output", integer, "tokens, with reasoning", "output"},
			{"cache_read", integer, "tokens", "cache_read"},
			{"cache_write", integer, "tokens", "cache_write"},
			{"cost_usd", "REAL", "only the agent's own figure", "cost"},
			{"duration_ms", integer, "", "duration_ms"},
		}, "model_calls WHERE run_id = ? ORDER BY turn, at"},
	}
}

func (t CopyTable) list(item func(CopyColumn) string) string {
	items := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		items[i] = item(column)
	}
	return strings.Join(items, ", ")
}

func (t CopyTable) createSQL() string {
	columns := t.list(func(c CopyColumn) string { return c.Name + " " + c.Type })
	return "CREATE TABLE " + t.Name + " (" + columns + ", PRIMARY KEY (" + t.Columns[0].Name + "))"
}

func (t CopyTable) insertSQL() string {
	return "INSERT INTO " + t.Name + " VALUES (" + t.list(func(CopyColumn) string { return "?" }) + ")"
}

func (t CopyTable) sourceSQL() string {
	return "SELECT " + t.list(func(c CopyColumn) string { return c.source }) + " FROM " + t.from
}

// ExampleQuery shows what a run's copy can answer.
type ExampleQuery struct {
	Title string `json:"title"`
	Query string `json:"query"`
}

// ExampleQueries lists the examples that the console offers.
func ExampleQueries() []ExampleQuery {
	return []ExampleQuery{
		{"The last lines", "SELECT number, at, text\nFROM lines\nORDER BY number DESC LIMIT 50"},
		{"Lines that mention an error", "SELECT number, text\nFROM lines\nWHERE text LIKE '%error%' OR text LIKE '%fail%'"},
		{"Files changed most", "SELECT path, count(*) AS changes, sum(added) AS added, sum(removed) AS removed\nFROM files\nGROUP BY path ORDER BY changes DESC"},
		{"Slowest tool calls", "SELECT turn, name, subject, outcome, duration_ms\nFROM tool_calls\nORDER BY duration_ms DESC LIMIT 20"},
		{"Failed tool calls", "SELECT turn, name, subject, exit_code, result\nFROM tool_calls\nWHERE outcome = 'failed'"},
		{"Tokens by turn and model", "SELECT turn, model, count(*) AS calls, count(output) AS counted,\n  sum(input) AS input, sum(output) AS output, sum(cache_read) AS cache_read\nFROM model_calls\nGROUP BY turn, model"},
		{"Time taken by each turn", "SELECT number, prompt, files,\n  round(unixepoch(completed_at, 'subsec') - unixepoch(started_at, 'subsec'), 1) AS seconds\nFROM turns\nWHERE number IS NOT NULL"},
		{"Longest silences", "SELECT id, at,\n  round(unixepoch(at, 'subsec') - unixepoch(lag(at) OVER (ORDER BY id), 'subsec'), 1) AS seconds_before\nFROM events\nORDER BY seconds_before DESC LIMIT 10"},
	}
}
