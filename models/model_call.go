package models

import (
	"cmp"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// ModelCallState says how far a model call got.
type ModelCallState string

// The states of a model call.
const (
	ModelStarted ModelCallState = "started" // no end has been seen
	ModelDone    ModelCallState = "done"
	ModelFailed  ModelCallState = "failed" // or was aborted
)

// largestFigure is far above any real count or price, and keeps sums from overflowing.
const largestFigure = 1e12

// Figures are what one or more model calls used. Nil is unknown.
type Figures struct {
	Input      *int64   `json:"input"`  // without cached tokens
	Output     *int64   `json:"output"` // with reasoning
	CacheRead  *int64   `json:"cacheRead"`
	CacheWrite *int64   `json:"cacheWrite"`
	Cost       *float64 `json:"costUsd"` // as stored, only ever the agent's own figure
}

// ModelCall is one request to a model.
type ModelCall struct {
	ID    int64  `json:"id"`
	RunID string `json:"-"`
	// Key names the call within its run. Of runs that give the same Scope, the first to store a call keeps it.
	Scope    string         `json:"-"`
	Key      string         `json:"-"`
	Turn     int            `json:"turn"` // the turn's number, or 0 before the first; no Turn need be stored
	Subagent Optional       `json:"subagent"`
	Model    Optional       `json:"model"` // empty for an unattributed call
	Alias    Optional       `json:"alias"` // the name under which the model was configured
	State    ModelCallState `json:"state"`
	Figures
	// CacheInInput says that the source does not tell cached tokens apart, so Input may include them.
	CacheInInput bool      `json:"-"`
	At           time.Time `json:"at"`
	Day          string    `json:"-"` // of At, in the server's time zone; set when the call is stored
	DurationMS   *int64    `json:"durationMs"`
}

// Tally is the sum of calls that share a model and a state, and of which the same figures are known.
type Tally struct {
	Group string         `json:"-"` // the turn, day or workspace, where tallies are grouped
	Model Optional       `json:"model"`
	State ModelCallState `json:"-"`
	Calls int64          `json:"-"`
	Figures
	CacheInInput bool `json:"-"`
}

// SaveModelCalls stores calls. A later report of a call replaces the earlier one, unless it is from an earlier stage of the call.
func (db *DB) SaveModelCalls(calls []ModelCall) error {
	if len(calls) == 0 {
		return nil
	}
	for i := range calls {
		c := &calls[i]
		c.Scope, c.At, c.Day = cmp.Or(c.Scope, c.RunID), c.At.UTC(), c.At.Local().Format(time.DateOnly)
		c.Figures = Figures{credible(c.Input), credible(c.Output), credible(c.CacheRead), credible(c.CacheWrite), credible(c.Cost)}
	}
	replace := clause.OnConflict{
		DoUpdates: clause.AssignmentColumns([]string{"model", "state", "input", "output", "cache_read", "cache_write", "cost", "duration_ms"}),
		Where: clause.Where{Exprs: []clause.Expression{
			gorm.Expr("run_id = excluded.run_id AND (state = 'started' OR excluded.state <> 'started' AND (output IS NULL OR excluded.output >= output))"),
		}},
	}
	// The driver's time to bind a statement grows with the square of its parameters.
	const batch = 16
	return failed("store model calls", db.write.Clauses(replace).CreateInBatches(calls, batch))
}

func credible[T int64 | float64](figure *T) *T {
	if figure != nil && *figure >= 0 && *figure <= largestFigure {
		return figure
	}
	return nil
}

// DropModelStarts removes starts whose ends are stored under other keys.
func (db *DB) DropModelStarts(runID string, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	return failed("end model calls", db.write.Where("run_id = ? AND key IN ? AND state = ?", runID, keys, ModelStarted).Delete(&ModelCall{}))
}

// LastModelCall loads a run's newest model call.
func (db *DB) LastModelCall(runID string) (*ModelCall, error) {
	return first[ModelCall](db.read.Where("run_id = ?", runID).Order("turn DESC, at DESC"), "model call")
}
