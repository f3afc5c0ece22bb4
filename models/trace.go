package models

import "errors"

// RunnerPtc marks a run that is a PtcRunner trace. It has no process, and has always ended.
const RunnerPtc = "ptc"

// Trace is a PtcRunner trace file, as it was when it was last read.
type Trace struct {
	Path     string     `json:"path" gorm:"primaryKey"`
	Project  string     `json:"project"`
	RunID    *string    `json:"-"` // nil once the run has been deleted
	Size     int64      `json:"bytes"`
	Modified int64      `json:"-"` // in nanoseconds
	Facts    TraceFacts `json:"facts" gorm:"serializer:json"`
}

// TraceFacts is what a trace says beside its calls.
type TraceFacts struct {
	RunID      Optional    `json:"runId"` // the trace's own, which another run may have taken
	Outcome    Optional    `json:"outcome"`
	Reason     Optional    `json:"reason"`
	ModelLabel Optional    `json:"modelLabel"` // a fingerprint of the manifest's label, not a model that was called
	Components []Component `json:"components"`
	Turns      []TraceTurn `json:"turns"`
	Limits     []string    `json:"limitsExceeded"`
}

// Component is a part of the prelude of the workflow, or of a mission.
type Component struct {
	ID      string   `json:"id"`
	Mission Optional `json:"mission"`
	Needs   []string `json:"dependencies"`
}

// TraceTurn is one action of an agent in a trace.
type TraceTurn struct {
	Number  int    `json:"number"`
	Kind    string `json:"kind"`
	EventID int64  `json:"eventId"`
}

// LaunchInput is a file that holds the input of a workflow while it runs.
type LaunchInput struct {
	Path  string `gorm:"primaryKey"`
	RunID string
}

// SaveTrace stores a trace. It takes its run over from any other path.
func (db *DB) SaveTrace(trace *Trace) error {
	if err := failed("move the trace", db.write.Where("run_id = ?", trace.RunID).Delete(&Trace{})); err != nil {
		return err
	}
	return failed("store the trace", db.write.Save(trace))
}

// Trace loads the trace that a run was made from.
func (db *DB) Trace(runID string) (*Trace, error) {
	return first[Trace](db.read.Where("run_id = ?", runID), "PtcRunner trace of run "+runID)
}

// TracesIn lists the traces that were read from a folder, without their facts.
func (db *DB) TracesIn(folder string) ([]Trace, error) {
	// "0" is the character after the slash.
	return all[Trace](db.read.Omit("facts").Where("path > ? AND path < ?", folder+"/", folder+"0"), "traces")
}

// TraceRuns lists the runs of a project's traces, the one that started last first.
func (db *DB) TraceRuns(project string, offset, limit int) ([]Run, error) {
	query := db.read.Select("runs.*").Joins("JOIN traces ON run_id = runs.id").Where("project = ?", project)
	return all[Run](query.Order("started_at DESC, seq DESC").Offset(offset).Limit(limit), "the project's traces")
}

// ForgetDeletedTraces lets the traces of a project whose runs were deleted be read again.
func (db *DB) ForgetDeletedTraces(project string) error {
	return failed("forget deleted traces", db.write.Where("project = ? AND run_id IS NULL", project).Delete(&Trace{}))
}

// ClearRecording removes a run's events and what was made from them. Call it inside a transaction.
func (db *DB) ClearRecording(run *Run) error {
	err := failed("clear the index", db.write.Where("run_seq = ? AND kind = ?", run.Seq, TerminalText).Delete(&SearchEntry{}))
	for _, table := range []string{"chunks", "checkpoints", "line_blocks"} {
		err = errors.Join(err, failed("clear "+table, db.write.Exec("DELETE FROM "+table+" WHERE run_id = ?", run.ID)))
	}
	return err
}

// ModelCallByKey loads one of the model calls that a run keeps in its own scope.
func (db *DB) ModelCallByKey(runID, key string) (*ModelCall, error) {
	return first[ModelCall](db.read.Where("scope = ? AND key = ?", runID, key), "model call "+key)
}

// AddLaunchInput notes a file to remove when its run ends.
func (db *DB) AddLaunchInput(input *LaunchInput) error {
	return failed("note the input file", db.write.Create(input))
}

// SpentLaunchInputs lists the input files whose runs have ended.
func (db *DB) SpentLaunchInputs() ([]LaunchInput, error) {
	return all[LaunchInput](db.read.Where("run_id NOT IN (SELECT id FROM runs WHERE ended_at IS NULL)"), "input files")
}

// DeleteLaunchInput forgets an input file.
func (db *DB) DeleteLaunchInput(input *LaunchInput) error {
	return failed("forget the input file", db.write.Delete(input))
}
