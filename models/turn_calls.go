package models

import (
	"database/sql"
	"errors"
	"slices"
	"time"
)

// Call is a tool use or a model call.
type Call struct {
	Tool  *ToolUse // without its input and result
	Model *ModelCall
}

// TurnHeads lists up to limit of a run's turns from a number on, with the start of the prompt and without files or snapshots.
func (db *DB) TurnHeads(runID string, from, limit int) ([]Turn, error) {
	query := db.read.Select("id, number, origin, state, substr(prompt, 1, 500) AS prompt, start_event, started_at, completed_at")
	return all[Turn](query.Where("run_id = ? AND number >= ? AND origin <> ?", runID, from, Between).Order("id").Limit(limit), "turns")
}

// LastTurnNumber gives the highest number that one of a run's turns or calls has.
func (db *DB) LastTurnNumber(runID string) (number int, err error) {
	const query = `SELECT coalesce(max(n), 0) FROM (SELECT max(turn) AS n FROM tool_uses WHERE run_id = @run
		UNION ALL SELECT max(turn) FROM model_calls WHERE run_id = @run UNION ALL SELECT max(number) FROM turns WHERE run_id = @run)`
	err = failed("count turns", db.read.Raw(query, sql.Named("run", runID)).Scan(&number))
	return number, err
}

// MoveCalls gives to a turn the calls that are still listed under the one before it: the agent's own from one time on, and its subagents' from another.
func (db *DB) MoveCalls(runID string, turn int, own, subagents time.Time) (err error) {
	for _, table := range []string{"tool_uses", "model_calls"} {
		result := db.write.Table(table).Where("run_id = ? AND turn = ? AND at >= ? AND (subagent = '' OR at >= ?)", runID, turn-1, own.UTC(), subagents.UTC()).
			Update("turn", turn)
		err = errors.Join(err, failed("sort calls into turns", result))
	}
	return err
}

const callsOfTurn = `SELECT at, 0 AS tool, id FROM model_calls WHERE run_id = @run AND turn = @turn
	UNION ALL SELECT at, 1, id FROM tool_uses WHERE run_id = @run AND turn = @turn`

// CountCalls counts the tool uses and model calls of a turn.
func (db *DB) CountCalls(runID string, turn int) (count int, err error) {
	query := db.read.Raw("SELECT count(*) FROM ("+callsOfTurn+")", sql.Named("run", runID), sql.Named("turn", turn))
	err = failed("count calls", query.Scan(&count))
	return count, err
}

// Calls lists the tool uses and model calls of a turn, oldest first.
func (db *DB) Calls(runID string, turn, offset, limit int) ([]Call, error) {
	var order []struct {
		Tool bool
		ID   int64
	}
	query := db.read.Raw(callsOfTurn+" ORDER BY at, id LIMIT @limit OFFSET @offset",
		sql.Named("run", runID), sql.Named("turn", turn), sql.Named("limit", limit), sql.Named("offset", offset))
	if err := failed("load calls", query.Scan(&order)); err != nil || len(order) == 0 {
		return nil, err
	}
	ids, places := map[bool][]int64{}, map[bool]map[int64]int{false: {}, true: {}}
	for i, row := range order {
		ids[row.Tool], places[row.Tool][row.ID] = append(ids[row.Tool], row.ID), i
	}
	uses, useErr := all[*ToolUse](db.read.Omit("input", "result").Where("id IN ?", ids[true]), "tool calls")
	modelCalls, err := all[*ModelCall](db.read.Where("id IN ?", ids[false]), "model calls")
	calls := make([]Call, len(order))
	for _, use := range uses {
		calls[places[true][use.ID]].Tool = use
	}
	for _, call := range modelCalls {
		calls[places[false][call.ID]].Model = call
	}
	// A start can be removed between the two readings.
	return slices.DeleteFunc(calls, func(call Call) bool { return call == Call{} }), errors.Join(useErr, err)
}
