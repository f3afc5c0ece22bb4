package models

import (
	"time"

	"gorm.io/gorm"
)

// ReportedEdit is one write of a file, as DiffViewer's hooks tell of it. It is stored until its turn ends.
type ReportedEdit struct {
	ID         int64     `json:"-"`
	SessionID  string    `json:"sessionId"`
	Tool       string    `json:"tool"`
	Path       string    `json:"path"`
	OldContent string    `json:"oldContent"`
	NewContent string    `json:"newContent"`
	At         time.Time `json:"-"`
}

// AddReportedEdit stores an edit. Of a file's edits only the first one's old content and the last one's new are kept.
func (db *DB) AddReportedEdit(edit *ReportedEdit) error {
	return db.Tx(func(tx *DB) error {
		earlier := tx.write.Model(&ReportedEdit{}).Where("session_id = ? AND path = ?", edit.SessionID, edit.Path).Update("new_content", "")
		if err := failed("store the edit", earlier); err != nil {
			return err
		}
		if earlier.RowsAffected > 0 {
			edit.OldContent = ""
		}
		return failed("store the edit", tx.write.Create(edit))
	})
}

// ReportedEdits lists the stored edits of a session, oldest first.
func (db *DB) ReportedEdits(sessionID string) ([]ReportedEdit, error) {
	return all[ReportedEdit](db.read.Where("session_id = ?", sessionID).Order("id"), "edits")
}

// ReportedLoad counts the stored edits of a session, and their bytes.
func (db *DB) ReportedLoad(sessionID string) (load struct{ Edits, Bytes int }, err error) {
	query := "SELECT count(*) AS edits, coalesce(sum(octet_length(old_content) + octet_length(new_content)), 0) AS bytes FROM reported_edits WHERE session_id = ?"
	err = failed("count edits", db.read.Raw(query, sessionID).Scan(&load))
	return load, err
}

// DropReportedEdits removes the stored edits of a session.
func (db *DB) DropReportedEdits(sessionID string) error {
	return failed("drop the edits", db.write.Where("session_id = ?", sessionID).Delete(&ReportedEdit{}))
}

// SidecarRead reports whether the sidecar with this digest has been made into a turn.
func (db *DB) SidecarRead(digest string) (read bool, err error) {
	err = failed("look for the sidecar", db.read.Raw("SELECT count(*) > 0 FROM read_sidecars WHERE digest = ?", digest).Scan(&read))
	return read, err
}

// MarkSidecarRead is the other side of SidecarRead.
func (db *DB) MarkSidecarRead(digest string) error {
	return failed("note the sidecar", db.write.Exec("INSERT INTO read_sidecars VALUES (?)", digest))
}

func (db *DB) ofSession(sessionID string) *gorm.DB {
	return db.read.Where("id IN (SELECT run_id FROM trackings WHERE session_id = ?)", sessionID)
}

// SessionRuns lists the newest runs of an agent's session, active ones first.
func (db *DB) SessionRuns(sessionID string) ([]Run, error) {
	return all[Run](db.ofSession(sessionID).Order("ended_at IS NOT NULL, seq DESC").Limit(100), "the session's runs")
}

// RunWorkspaces lists the workspaces of the newest runs, each once.
func (db *DB) RunWorkspaces(limit int) (roots []string, err error) {
	err = failed("list workspaces", db.read.Model(&Run{}).Group("workspace").Order("max(seq) DESC").Limit(limit).Pluck("workspace", &roots))
	return roots, err
}

// UnreviewedTurnIDs lists the turns that are over and wait for review, oldest first.
func (db *DB) UnreviewedTurnIDs() (ids []int64, err error) {
	err = failed("list turns", db.read.Raw("SELECT id FROM turns INDEXED BY turns_unreviewed WHERE review = 'pending' AND state <> 'open' ORDER BY id").Scan(&ids))
	return ids, err
}
