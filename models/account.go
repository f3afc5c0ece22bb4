package models

import (
	"errors"
	"time"
)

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
	Stated   []Tally  `gorm:"serializer:json"`
	Progress Progress `gorm:"serializer:json"`
	Done     bool     // nothing is left to read
}

// Progress is how far a run's hook reports have been made into calls.
type Progress struct {
	Cursor     int64     // the last report handled
	ReportedAt time.Time // when it was made
	PromptAt   time.Time // the first prompt since the agent last stopped
	AnsweredAt time.Time // the last such prompt on which the agent acted, so that a model call must follow it
	Lacking    bool      // that call is overdue
	Incidents  []string  // what has happened that may have left a call uncounted
	Subagents  []string  // those that were started, and whose transcripts have not been found
	NewSession string    // one that began in the run, so that none of its calls can be from before it
	Notes      []ToolNote
	Turn       int // the last turn that calls were sorted into
}

// ToolNote is what a transcript said of a tool call whose hook report has yet to come.
type ToolNote struct {
	Key              string
	From, Until      time.Time // when the call began, where calls share the key
	Subagent, Starts Optional
	Outcome          Outcome
	ExitCode         *int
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
	Session  string
	Subagent string
	Position int64
	Tail     []byte // a digest of the bytes before Position, which tells whether this is still the same file
	Skipping bool   // Position is inside a line that is too long to read
	Thread   string // whose file it says it is
	Known    bool   // a line was recognised
	Damaged  int    // lines that could not be read
	Shared   bool   // it holds calls from before the run or after it
	Replaced bool   // it was cut short or rewritten while it was followed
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
