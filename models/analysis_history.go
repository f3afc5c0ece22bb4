package models

import "time"

const keptQueries = 50

// PastQuery is a query that was put to a run's copy.
type PastQuery struct {
	ID      int64     `json:"-"`
	RunID   string    `json:"-"`
	Query   string    `json:"query"`
	Problem Optional  `json:"problem"` // why it gave no result
	At      time.Time `json:"at"`
}

// RememberQuery puts a query at the top of its run's history, where it appears once.
func (db *DB) RememberQuery(past PastQuery) error {
	return db.Tx(func(tx *DB) error {
		if _, err := tx.Run(past.RunID); err != nil {
			return err
		}
		const forget = `DELETE FROM past_queries WHERE run_id = ? AND id NOT IN
			(SELECT id FROM past_queries WHERE run_id = ? AND query <> ? ORDER BY id DESC LIMIT ?)`
		if err := failed("trim the history", tx.write.Exec(forget, past.RunID, past.RunID, past.Query, keptQueries-1)); err != nil {
			return err
		}
		return failed("store the query", tx.write.Create(&past))
	})
}

// PastQueries lists a run's history, newest first.
func (db *DB) PastQueries(runID string) ([]PastQuery, error) {
	return all[PastQuery](db.read.Where("run_id = ?", runID).Order("id DESC"), "past queries")
}
