package models

import "errors"

// Account says how far a run's calls can be trusted. Whoever stores a run's calls stores its account too.
type Account struct {
	RunID string `gorm:"primaryKey"`
	// Unavailable is why no total can be given. Calls are still listed, but count nowhere.
	Unavailable string
	// Gaps are the reasons why calls may be missing. Failed and unended calls need no mention here.
	Gaps []string `gorm:"serializer:json"`
	// LeftOut names the calls that the source is known never to report.
	LeftOut string
	// AllOrNoCost denies a model any cost once one of its calls has not ended.
	AllOrNoCost  bool
	Instructions []Instruction `gorm:"serializer:json"`
	// Stated is the agent's own closing count, by model.
	Stated []Tally `gorm:"serializer:json"`
	Cursor int64   // the last hook report handled
	Done   bool    // nothing is left to read
}

// Instruction is a file or component that shaped what the model was told.
type Instruction struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
}

// Transcript is how far one of an agent's own files has been read for a run.
type Transcript struct {
	RunID    string `gorm:"primaryKey"`
	Path     string `gorm:"primaryKey"`
	Subagent string
	Position int64
	Tail     []byte // a digest of the bytes before Position, which tells whether this is still the same file
	Skipping bool   // Position is inside a line that is too long to read
	Memory   []byte // what the format carries from one line to the next
	Known    bool   // a line was recognised
	Damaged  int    // lines that could not be read
	Resumed  bool   // it holds calls from before the run
	Replaced bool   // it was cut short or rewritten while it was followed
	Problem  string // why it could not be read to its end, the last time
}

// SaveAccount stores an account.
func (db *DB) SaveAccount(account *Account) error {
	return failed("store the run's account", db.write.Save(account))
}

// Account loads a run's account.
func (db *DB) Account(runID string) (*Account, error) {
	return first[Account](db.read.Where("run_id = ?", runID), "account of run "+runID)
}

// UnaccountedRuns lists the ids of the runs with hook reports or transcripts yet to be read.
func (db *DB) UnaccountedRuns() ([]string, error) {
	query := db.read.Table("runs").Select("id").Joins("LEFT JOIN accounts ON run_id = id")
	return all[string](query.Where("hooks_seen AND done IS NOT TRUE").Order("seq"), "unaccounted runs")
}

// SaveTranscript stores how far a transcript has been read.
func (db *DB) SaveTranscript(transcript *Transcript) error {
	return failed("store the transcript's position", db.write.Save(transcript))
}

// Transcripts lists a run's transcripts in the order in which they were named.
func (db *DB) Transcripts(runID string) ([]*Transcript, error) {
	return all[*Transcript](db.read.Where("run_id = ?", runID).Order("rowid"), "transcripts")
}

// ClearCalls removes a run's tool uses and model calls, so that they can be stored afresh. Call it inside a transaction.
func (db *DB) ClearCalls(runID string) (err error) {
	for _, table := range []string{"tool_uses", "model_calls", "tallies"} {
		err = errors.Join(err, failed("clear "+table, db.write.Exec("DELETE FROM "+table+" WHERE run_id = ?", runID)))
	}
	return err
}
