package models

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"gorm.io/gorm"
)

// TextKind says where searchable text came from.
type TextKind string

// The kinds of searchable text.
const (
	TerminalText TextKind = "terminal"
	PromptText   TextKind = "prompt"
	ReplyText    TextKind = "reply"
	CommandText  TextKind = "command"
	DiffText     TextKind = "diff"
	NoteText     TextKind = "note"
)

// SearchEntry is a piece of searchable text, with a filter that package record makes and reads.
// Terminal text stays in its LineBlock; any other is held here, in the same form.
type SearchEntry struct {
	ID        int64
	RunSeq    int64
	LastLine  int64 // that of the LineBlock, or 0
	Kind      TextKind
	TurnID    *int64
	PinID     *int64
	Key       string // changes with the text, among the entries of a turn
	Path      string // of a diff
	LineCount int64
	Filter    []byte
	Marks     []byte
	Text      []byte
}

// EntryPlace is a place in the order of search: from the newest run down, and in each run terminal text last.
type EntryPlace struct {
	RunSeq, LastLine, ID int64
}

// RunFilter selects runs. An empty field selects all.
type RunFilter struct {
	ID, Workspace, Agent string
	Status               Status
	Since, Until         time.Time // the run was under way at some time between them
}

// Statuses lists the statuses that a run can have.
func Statuses() []Status { return []Status{Running, Paused, Exited, Killed, Failed, Lost} }

func (f RunFilter) apply(query *gorm.DB) *gorm.DB {
	for column, value := range map[string]string{"id": f.ID, "agent": f.Agent, "status": string(f.Status)} {
		if value != "" {
			query = query.Where("runs."+column+" = ?", value)
		}
	}
	if f.Workspace != "" {
		query = query.Where("? IN (runs.workspace, runs.worktree ->> 'repo')", f.Workspace)
	}
	if !f.Since.IsZero() {
		query = query.Where("(runs.ended_at IS NULL OR runs.ended_at >= ?)", f.Since.UTC())
	}
	if !f.Until.IsZero() {
		query = query.Where("runs.started_at < ?", f.Until.UTC())
	}
	return query
}

// AddSearchEntries stores entries.
func (db *DB) AddSearchEntries(entries ...*SearchEntry) error {
	if len(entries) == 0 {
		return nil
	}
	return failed("index text", db.write.Create(entries))
}

// ScanFilters shows visit the filters of the entries after a place, in order, down to the run lowestSeq, until it
// returns false. Visit must not keep the filter, nor use the database.
func (db *DB) ScanFilters(ctx context.Context, runs RunFilter, after EntryPlace, lowestSeq int64, visit func(EntryPlace, []byte) bool) error {
	query := db.read.WithContext(ctx).Select("e.run_seq, e.last_line, e.id, e.filter").Table("search_entries e").
		Where("e.run_seq BETWEEN ? AND ? AND (e.run_seq < ? OR (e.last_line, e.id) > (?, ?))", lowestSeq, after.RunSeq, after.RunSeq, after.LastLine, after.ID).
		Order("e.run_seq DESC, e.last_line, e.id")
	if runs != (RunFilter{}) {
		query = runs.apply(query.Joins("CROSS JOIN runs ON runs.seq = e.run_seq"))
	}
	rows, err := query.Rows()
	if err != nil {
		return fmt.Errorf("read the search index: %w", err)
	}
	defer rows.Close()
	var place EntryPlace
	var filter sql.RawBytes
	for rows.Next() {
		if err := rows.Scan(&place.RunSeq, &place.LastLine, &place.ID, &filter); err != nil || !visit(place, filter) {
			return err
		}
	}
	return rows.Err()
}

// FoundEntry is an entry without its filter, and with its text wherever that is kept.
type FoundEntry struct {
	SearchEntry
	RunID string
}

// SearchEntry loads an entry for reading.
func (db *DB) SearchEntry(id int64) (*FoundEntry, error) {
	return first[FoundEntry](db.read.Raw(`
		SELECT e.id, e.run_seq, e.last_line, e.kind, e.turn_id, e.pin_id, e.path, e.line_count, runs.id AS run_id,
		       coalesce(b.marks, e.marks) AS marks, coalesce(b.text, e.text) AS text
		FROM search_entries e JOIN runs ON runs.seq = e.run_seq
		LEFT JOIN line_blocks b ON b.run_id = runs.id AND b.last_line = e.last_line WHERE e.id = ?`, id), "such text")
}

// RunsBeingRead lists the selected runs whose text is not all stored, newest first.
func (db *DB) RunsBeingRead(runs RunFilter) ([]Run, error) {
	return all[Run](runs.apply(db.read.Where("NOT screen_done")).Order("seq DESC"), "unfinished runs")
}

// RunsByID loads those of the runs that exist, newest first.
func (db *DB) RunsByID(ids []string) ([]Run, error) {
	return all[Run](db.read.Where("id IN ?", ids).Order("seq DESC"), "runs")
}

// Projects lists the folders that runs are listed under, the most recently used first.
func (db *DB) Projects(limit int) ([]string, error) {
	return all[string](db.read.Raw("SELECT coalesce(worktree ->> 'repo', workspace) FROM runs GROUP BY 1 ORDER BY max(seq) DESC LIMIT ?", limit), "workspaces")
}

// AgentsUsed lists the agents that have runs.
func (db *DB) AgentsUsed() ([]string, error) {
	return all[string](db.read.Raw("SELECT DISTINCT agent FROM runs WHERE agent <> '' ORDER BY 1"), "agents")
}

// UnindexedTurns lists the turns of a run, or of all runs, that are open or have yet to be indexed.
func (db *DB) UnindexedTurns(runID string) ([]int64, error) {
	query := db.read.Model(&Turn{}).Select("id").Where("id NOT IN (SELECT turn_id FROM indexed_turns)")
	if runID != "" {
		query = query.Where("run_id = ?", runID)
	}
	return all[int64](query, "turns to index")
}

// MarkIndexed notes that the entries of a turn that is over are complete.
func (db *DB) MarkIndexed(turnID int64) error {
	return failed("index the turn", db.write.Exec("INSERT INTO indexed_turns VALUES (?)", turnID))
}

// TurnEntries lists the ids and keys of a turn's entries.
func (db *DB) TurnEntries(turnID int64) ([]SearchEntry, error) {
	return all[SearchEntry](db.read.Select("id", "key").Where("turn_id = ?", turnID), "the turn's index")
}

// DeleteSearchEntry removes an entry.
func (db *DB) DeleteSearchEntry(id int64) error {
	return failed("update the index", db.write.Delete(&SearchEntry{ID: id}))
}

// DeletePinEntries removes the entries of a pin's note.
func (db *DB) DeletePinEntries(pinID int64) error {
	return failed("update the index", db.write.Where("pin_id = ?", pinID).Delete(&SearchEntry{}))
}
