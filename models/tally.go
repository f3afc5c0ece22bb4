package models

const sums = "model, state, sum(input) AS input, sum(output) AS output, sum(cache_read) AS cache_read, " +
	"sum(cache_write) AS cache_write, sum(cost) AS cost"

// RunTallies sums a run's model calls.
func (db *DB) RunTallies(runID string) ([]Tally, error) {
	query := db.read.Table("tallies").Select(sums+", sum(calls) AS calls").Where("run_id = ? AND calls > 0", runID)
	return all[Tally](query.Group("model, state, shape"), "the run's usage")
}
