package models

import "time"

// Moment is a point in a run that is worth going back to.
type Moment struct {
	EventID int64 // or 0, where only the time is known
	At      time.Time
	Label   string
}

// TurnStarts lists the beginnings of a run's turns.
func (db *DB) TurnStarts(runID string) ([]Moment, error) {
	query := db.read.Table("turns").Select("start_event AS event_id, started_at AS at, 'Turn ' || number AS label")
	return all[Moment](query.Where("run_id = ? AND origin <> ? AND start_event > 0", runID, Between).Order("id"), "turns")
}

// PinnedMoments lists a run's pins, each with the start of its note.
func (db *DB) PinnedMoments(runID string) ([]Moment, error) {
	query := db.read.Table("pins").Select("to_event_id AS event_id, at, substr(note, 1, 80) AS label")
	return all[Moment](query.Where("run_id = ?", runID).Order("id"), "pins")
}

// FailedCalls lists the ends of a run's failed tool calls.
func (db *DB) FailedCalls(runID string) ([]Moment, error) {
	query := db.read.Table("tool_calls c").Select("c.ended_at AS at, substr(trim(c.name || ' ' || c.command), 1, 80) AS label").
		Joins("JOIN turns ON turns.id = c.turn_id").Where("turns.run_id = ? AND c.outcome = ? AND c.ended_at IS NOT NULL", runID, CallFailed)
	return all[Moment](query.Order("c.id"), "failed calls")
}

// TurnAt loads the turn that was under way at an event, without its files and calls.
func (db *DB) TurnAt(runID string, event int64) (*Turn, error) {
	query := db.read.Where("run_id = ? AND origin <> ? AND start_event <= ? AND (state = ? OR end_event >= ?)", runID, Between, event, TurnOpen, event)
	return first[Turn](query.Order("id DESC"), "turn at that moment")
}

// CommandAt loads the newest command of a turn that was running at a time.
func (db *DB) CommandAt(turnID int64, at time.Time) (*ToolCall, error) {
	query := db.read.Where("turn_id = ? AND command <> '' AND started_at <= ? AND (ended_at IS NULL OR ended_at >= ?)", turnID, at.UTC(), at.UTC())
	return first[ToolCall](query.Order("id DESC"), "command at that moment")
}
