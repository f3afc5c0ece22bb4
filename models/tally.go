package models

import (
	"time"

	"gorm.io/gorm"
)

const (
	sums = "model, state, sum(input) AS input, sum(output) AS output, sum(cache_read) AS cache_read, " +
		"sum(cache_write) AS cache_write, sum(cost) AS cost, shape & 32 > 0 AS cache_in_input"
	alike = "model, state, shape"
)

// RunTallies sums a run's model calls.
func (db *DB) RunTallies(runID string) ([]Tally, error) {
	query := db.read.Table("tallies").Select(sums+", sum(calls) AS calls").Where("run_id = ? AND calls > 0", runID)
	return all[Tally](query.Group(alike), "the run's usage")
}

// TurnTallies sums a turn's model calls.
func (db *DB) TurnTallies(runID string, turn int) ([]Tally, error) {
	query := db.read.Table("model_calls").Select(sums+", count(*) AS calls").Where("run_id = ? AND turn = ?", runID, turn)
	return all[Tally](query.Group(alike), "the turn's usage")
}

// DayTallies sums the model calls of all runs by day, from a day on.
func (db *DB) DayTallies(from time.Time) ([]Tally, error) {
	return all[Tally](db.talliesFrom(from, "day"), "usage by day")
}

// WorkspaceTallies sums the model calls of all runs by Run.Project, from a day on.
func (db *DB) WorkspaceTallies(from time.Time) ([]Tally, error) {
	query := db.talliesFrom(from, "coalesce(worktree ->> 'repo', workspace)").Joins("JOIN runs ON runs.id = run_id")
	return all[Tally](query, "usage by workspace")
}

func (db *DB) talliesFrom(from time.Time, group string) *gorm.DB {
	return db.read.Table("tallies").Select(sums+", sum(calls) AS calls, "+group+" AS `group`").Group("`group`, "+alike).
		Where("day >= ? AND calls > 0 AND run_id NOT IN (SELECT run_id FROM accounts WHERE unavailable <> '')", from.Format(time.DateOnly))
}

// runsSince selects the runs that were active at or after a time, with their accounts.
func (db *DB) runsSince(from time.Time) *gorm.DB {
	return db.read.Table("runs").Joins("LEFT JOIN accounts ON run_id = id").Where("ended_at IS NULL OR ended_at >= ?", from.UTC())
}

// DoubtfulRuns counts the runs since a time whose accounts have gaps or are missing, and lists the newest.
func (db *DB) DoubtfulRuns(from time.Time, limit int) (runs []RunName, count int64, err error) {
	query := db.runsSince(from).Where("unavailable <> '' OR json_array_length(gaps) > 0 OR run_id IS NULL AND agent <> ''").Session(&gorm.Session{})
	if err := failed("count runs with gaps", query.Count(&count)); err != nil {
		return nil, 0, err
	}
	runs, err = all[RunName](query.Select("id, name").Order("seq DESC").Limit(limit), "runs with gaps")
	return runs, count, err
}

// LeftOut lists what the sources of the runs since a time are known not to report.
func (db *DB) LeftOut(from time.Time) ([]string, error) {
	return all[string](db.runsSince(from).Distinct("left_out").Where("left_out <> ''").Order("left_out"), "uncounted calls")
}
