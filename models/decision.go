package models

import "time"

// Device names where a decision or a steer came from.
type Device string

// Decision is one entry in the record of what people decided about a run. Entries are never changed.
type Decision struct {
	ID         int64     `json:"id"`
	RunID      string    `json:"runId"`
	TurnID     *int64    `json:"turnId"`
	ApprovalID *int64    `json:"approvalId"`
	Action     string    `json:"action"`  // such as approve, reject, undo, allow or deny
	Subject    string    `json:"subject"` // what was decided on, in a few words
	Reason     string    `json:"reason"`
	Digest     string    `json:"digest"` // of what the person was shown
	Device     Device    `json:"device"`
	At         time.Time `json:"at" gorm:"autoCreateTime"`
}

// AddDecision records a decision. Call it in the transaction that carries the decision out.
func (db *DB) AddDecision(decision *Decision) error {
	return failed("record the decision", db.write.Create(decision))
}

// Decisions lists a run's decisions after an id, oldest first.
func (db *DB) Decisions(runID string, after int64, limit int) ([]Decision, error) {
	return all[Decision](db.read.Where("run_id = ? AND id > ?", runID, after).Order("id").Limit(limit), "decisions")
}
