package models

// unreviewed is spelled as in the partial index, which parameters would not match.
const unreviewed = "review = 'pending' AND state <> 'open'"

// UnreviewedTurns lists a run's oldest turns that await a decision, with their files and calls, and counts all that do.
func (db *DB) UnreviewedTurns(runID string, limit int) (turns []Turn, total int64, err error) {
	turns, err = all[Turn](withDetail(db.read).Where(unreviewed).Where("run_id = ?", runID).Order("id").Limit(limit), "unreviewed turns")
	if total = int64(len(turns)); err == nil && len(turns) == limit {
		err = failed("count unreviewed turns", db.read.Model(&Turn{}).Where(unreviewed).Where("run_id = ?", runID).Count(&total))
	}
	return turns, total, err
}

// UnreviewedRuns lists the ids of the runs that have unreviewed turns: active runs first, then by how long they have waited.
func (db *DB) UnreviewedRuns() (ids []string, err error) {
	query := `SELECT run_id FROM (SELECT run_id, min(id) AS oldest FROM turns INDEXED BY turns_unreviewed WHERE ` + unreviewed + ` GROUP BY run_id)
		JOIN runs ON runs.id = run_id ORDER BY runs.ended_at IS NOT NULL, oldest`
	err = failed("list runs with unreviewed turns", db.read.Raw(query).Scan(&ids))
	return ids, err
}
