package models

import "time"

// Wait is an approval or an ended turn that nobody has answered, and that has raised no alert.
type Wait struct {
	ID    int64
	RunID string
	Since time.Time
}

// UnalertedApprovals lists the approvals that wait, oldest first.
func (db *DB) UnalertedApprovals() ([]Wait, error) {
	query := db.pendingApprovals().Table("approvals").Select("id, run_id, created_at AS since").Where("NOT alerted")
	return all[Wait](query, "pending approvals")
}

// UnalertedTurns lists the last turn of each idle agent, if it ended by itself and has no verdict.
func (db *DB) UnalertedTurns() (waits []Wait, err error) {
	query := `SELECT id, run_id, completed_at AS since FROM turns WHERE id IN
		(SELECT (SELECT max(id) FROM turns WHERE run_id = runs.id AND origin <> 'between') FROM runs
			WHERE ended_at IS NULL AND activity = 'idle' AND status = 'running')
		AND state = 'closed' AND origin <> 'cut' AND review IN ('', 'pending') AND NOT alerted`
	err = failed("load ended turns", db.read.Raw(query).Scan(&waits))
	return waits, err
}

// UnalertedEnds lists the runs whose ends have not been considered for an alert, oldest first.
func (db *DB) UnalertedEnds(limit int) ([]Run, error) {
	return all[Run](db.read.Where("ended_at IS NOT NULL AND NOT alerted").Order("seq").Limit(limit), "ended runs")
}

// MarkApprovalsAlerted keeps a run's pending approvals from raising another alert.
func (db *DB) MarkApprovalsAlerted(runID string) error {
	return failed("record the alert", db.write.Exec("UPDATE approvals SET alerted = 1 WHERE run_id = ? AND state = 'pending'", runID))
}

// MarkTurnAlerted keeps a turn from raising another alert.
func (db *DB) MarkTurnAlerted(id int64) error {
	return failed("record the alert", db.write.Exec("UPDATE turns SET alerted = 1 WHERE id = ?", id))
}

// MarkEndsAlerted keeps the ends of runs from raising another alert.
func (db *DB) MarkEndsAlerted(ids []string) error {
	return failed("record the alert", db.write.Exec("UPDATE runs SET alerted = 1 WHERE id IN ?", ids))
}
