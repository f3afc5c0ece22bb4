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

// The actions that people take on a turn.
const (
	ActionApprove = "approve"
	ActionReject  = "reject"
	ActionReopen  = "reopen" // an approval or a rejection was taken back
	ActionUndo    = "undo"
	ActionRedo    = "redo"
)

// Verdicts gives the decision behind each of these turns that stands approved or rejected, by turn.
func (db *DB) Verdicts(turns []Turn) (map[int64]*Decision, error) {
	var ids []int64
	for _, turn := range turns {
		if turn.Review == Approved || turn.Review == Rejected {
			ids = append(ids, turn.ID)
		}
	}
	newest := db.read.Model(&Decision{}).Select("max(id)").Group("turn_id").
		Where("turn_id IN ? AND action IN ?", ids, []string{ActionApprove, ActionReject})
	decisions, err := all[Decision](db.read.Where("id IN (?)", newest), "verdicts")
	verdicts := map[int64]*Decision{}
	for i := range decisions {
		verdicts[*decisions[i].TurnID] = &decisions[i]
	}
	return verdicts, err
}

// SetReview stores the state of a turn's review.
func (db *DB) SetReview(turnID int64, review Optional) error {
	return failed("store the review", db.write.Model(&Turn{}).Where("id = ?", turnID).Update("review", review))
}

// CountWaiting counts what waits for the user: each run that asks something, and each with unreviewed turns.
func (db *DB) CountWaiting() (count int, err error) {
	// The conditions are spelled as in the partial indexes, which parameters would not match.
	query := `SELECT (SELECT count(*) FROM runs WHERE ended_at IS NULL AND activity = 'waiting') +
		(SELECT count(DISTINCT run_id) FROM turns INDEXED BY turns_unreviewed WHERE review = 'pending' AND state <> 'open')`
	err = failed("count what is waiting", db.read.Raw(query).Scan(&count))
	return count, err
}
