package models

import "time"

// Chunk is a batch of a run's events, encoded and compressed by package record.
type Chunk struct {
	ID         int64
	RunID      string
	FirstEvent int64
	LastEvent  int64
	Data       []byte
}

// Checkpoint is the compressed state of a run's screen just after an event.
type Checkpoint struct {
	ID      int64
	RunID   string
	EventID int64
	At      time.Time
	Data    []byte
}

// LineBlock is a stretch of a run's readable text, encoded and compressed by package record.
type LineBlock struct {
	ID        int64
	RunID     string
	FirstLine int64
	LastLine  int64
	LastEvent int64 // the newest event that wrote one of the lines
	Marks     []byte
	Text      []byte
}

// HookReport is a hook's payload as the agent sent it.
type HookReport struct {
	RunID   string
	EventID int64
	At      time.Time
	Payload []byte
}

// AddChunk stores a chunk and moves its run's cursor past it. Call it inside a transaction.
func (db *DB) AddChunk(chunk *Chunk) error {
	if err := failed("store output", db.write.Create(chunk)); err != nil {
		return err
	}
	return db.UpdateRun(chunk.RunID, Run{LastEvent: chunk.LastEvent}, "LastEvent")
}

// ChunkAfter loads the chunk that holds the event after the given one.
func (db *DB) ChunkAfter(runID string, event int64) (*Chunk, error) {
	return first[Chunk](db.read.Where("run_id = ? AND last_event > ?", runID, event).Order("last_event"), "later output")
}

// AddCheckpoint stores a checkpoint.
func (db *DB) AddCheckpoint(checkpoint *Checkpoint) error {
	return failed("store the screen", db.write.Create(checkpoint))
}

// CheckpointBefore loads the newest checkpoint taken at or before an event.
func (db *DB) CheckpointBefore(runID string, event int64) (*Checkpoint, error) {
	query := db.read.Where("run_id = ? AND event_id <= ?", runID, event).Order("event_id DESC")
	return first[Checkpoint](query, "checkpoint")
}

// CheckpointEventAt gives the event of the newest checkpoint taken at or before a time, or 0.
func (db *DB) CheckpointEventAt(runID string, at time.Time) (event int64, err error) {
	query := db.read.Model(&Checkpoint{}).Select("event_id").Where("run_id = ? AND at <= ?", runID, at.UTC()).Order("at DESC").Limit(1)
	err = failed("find the checkpoint", query.Scan(&event))
	return event, err
}

// AddLineBlock stores a block of lines.
func (db *DB) AddLineBlock(block *LineBlock) error {
	return failed("store text", db.write.Create(block))
}

// LineBlockAfter loads the block that holds the line after the given one.
func (db *DB) LineBlockAfter(runID string, line int64) (*LineBlock, error) {
	return first[LineBlock](db.read.Where("run_id = ? AND last_line > ?", runID, line).Order("last_line"), "later text")
}

// LineOfEvent gives the first line of the earliest block that an event or a later one wrote to, or 0.
func (db *DB) LineOfEvent(runID string, event int64) (line int64, err error) {
	query := db.read.Model(&LineBlock{}).Select("first_line").Where("run_id = ? AND last_event >= ?", runID, event).Order("last_event, id").Limit(1)
	err = failed("find the event's text", query.Scan(&line))
	return line, err
}

// StoredLines counts the lines that a run's blocks hold.
func (db *DB) StoredLines(runID string) (count int64, err error) {
	query := db.read.Model(&LineBlock{}).Select("coalesce(max(last_line), 0)").Where("run_id = ?", runID)
	err = failed("count lines", query.Scan(&count))
	return count, err
}

// AddHookReport stores a hook's report and notes that the run's hooks work.
func (db *DB) AddHookReport(report *HookReport) error {
	if err := failed("store a hook report", db.write.Create(report)); err != nil {
		return err
	}
	return db.UpdateRun(report.RunID, Run{HooksSeen: true}, "HooksSeen")
}

// HookReports lists a run's reports after an event, oldest first.
func (db *DB) HookReports(runID string, after int64, limit int) ([]HookReport, error) {
	query := db.read.Where("run_id = ? AND event_id > ?", runID, after).Order("event_id").Limit(limit)
	return all[HookReport](query, "hook reports")
}
