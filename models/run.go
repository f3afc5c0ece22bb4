package models

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Status is where a run's process stands.
type Status string

// A run is Running or Paused until it takes one of the other statuses for good.
const (
	Running Status = "running"
	Paused  Status = "paused"
	Exited  Status = "exited" // it ended by itself, with any exit code
	Killed  Status = "killed" // Viewport was asked to end it, or it died of a signal
	Failed  Status = "failed" // it could not be started
	Lost    Status = "lost"   // its holder vanished, as in a reboot
)

// Activity is what an agent is doing, or empty where that is not known.
type Activity = Optional

// The activities of an agent.
const (
	Working Activity = "working"
	Waiting Activity = "waiting"
	Idle    Activity = "idle"
)

// The ways in which a run's command is connected.
const (
	RunnerPTY  = "pty"
	RunnerPipe = "pipe"
)

// Optional is text that is null in JSON when it is empty.
type Optional string

// MarshalJSON implements json.Marshaler.
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(o))
}

// Run is one command that Viewport supervises.
type Run struct {
	Seq        int64      `json:"-" gorm:"primaryKey"`
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Command    string     `json:"command"`
	Agent      Optional   `json:"agent"`
	Cwd        string     `json:"cwd"`
	Workspace  string     `json:"workspace"`
	Branch     Optional   `json:"branch"`
	Runner     string     `json:"runner"`
	PipedInput bool       `json:"-"` // stdin is a pipe, whether or not there is a PTY
	Status     Status     `json:"status"`
	Activity   Activity   `json:"activity"`
	ExitCode   *int       `json:"exitCode"`
	Signal     Optional   `json:"signal"`
	Problem    Optional   `json:"problem"` // why it failed, was lost or is held up
	EnvKeys    []string   `json:"envKeys" gorm:"serializer:json"`
	Secrets    []Secret   `json:"-" gorm:"serializer:json"`
	Task       Optional   `json:"task"`
	Review     bool       `json:"review"`
	Worktree   *Worktree  `json:"worktree" gorm:"serializer:json"`
	HolderPID  int        `json:"-" gorm:"column:holder_pid"`
	PID        int        `json:"pid" gorm:"column:pid"`
	LastEvent  int64      `json:"lastEventId"` // the newest event that is committed
	HooksSeen  bool       `json:"hooksSeen"`
	ScreenDone bool       `json:"-"` // the screen has followed the recording to its end
	StartedAt  time.Time  `json:"startedAt"`
	EndedAt    *time.Time `json:"endedAt"`

	Origin         *RunOrigin `json:"-" gorm:"serializer:json"` // nil if Viewport did not start it
	ResumedSession string     `json:"-"`
	// PromptInArgs tells the caller of Start that the first prompt went on the command line.
	PromptInArgs bool `json:"-" gorm:"-"`
}

// Secret recognises the value of a secret-looking environment variable without holding it.
type Secret struct {
	Length int    `json:"length"`
	Hint   uint16 `json:"hint"` // of its last bytes, so that a search hashes few places
	Hash   []byte `json:"hash"`
}

// Worktree is the git worktree that Viewport made for a run.
type Worktree struct {
	Repo   string `json:"repo"`
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
	Base   string `json:"base"`

	Setup   Optional `json:"setup"` // the command that prepares it
	Ready   bool     `json:"ready"` // that command has succeeded, or there is none
	Removed bool     `json:"removed"`
}

// SettingUp reports whether the run's own command has yet to start, because its worktree is not ready.
func (r *Run) SettingUp() bool { return r.Worktree != nil && !r.Worktree.Ready }

// Active reports whether the run's command may still be alive.
func (r *Run) Active() bool { return r.EndedAt == nil }

// Project is the folder that a run is listed under: its workspace, or the repository that its worktree came from.
func (r *Run) Project() string {
	if r.Worktree != nil {
		return r.Worktree.Repo
	}
	return r.Workspace
}

// Outcome says in a few words where the run stands.
func (r *Run) Outcome() string {
	switch {
	case r.Runner == RunnerPtc:
		return map[Status]string{Exited: "succeeded", Failed: "failed", Lost: "incomplete trace"}[r.Status]
	case r.Status == Exited && r.ExitCode != nil:
		return fmt.Sprint("exited ", *r.ExitCode)
	case r.Signal != "":
		return "killed by " + string(r.Signal)
	case r.Status == Failed:
		return "failed to start"
	}
	return string(r.Status)
}

// Duration is how long the run lasted, or has lasted so far.
func (r *Run) Duration() time.Duration {
	if r.Active() {
		return time.Since(r.StartedAt)
	}
	return r.EndedAt.Sub(r.StartedAt)
}

// CreateRun stores a new run.
func (db *DB) CreateRun(run *Run) error { return failed("store the run", db.write.Create(run)) }

// UpdateRun stores the named fields of run and leaves the others, which have other writers, alone.
func (db *DB) UpdateRun(id string, run Run, fields ...string) error {
	return failed("update the run", db.write.Model(&Run{}).Where("id = ?", id).Select(fields).Updates(&run))
}

// UpdateActiveRun is UpdateRun, but leaves a run that has ended alone.
func (db *DB) UpdateActiveRun(id string, run Run, fields ...string) error {
	return failed("update the run", db.write.Model(&Run{}).Where("id = ? AND ended_at IS NULL", id).Select(fields).Updates(&run))
}

// Run loads one run.
func (db *DB) Run(id string) (*Run, error) {
	return first[Run](db.read.Where("id = ?", id), "run "+id)
}

// Runs lists runs from the newest down, starting below the sequence number before if that is not 0.
func (db *DB) Runs(before int64, limit int) ([]Run, error) {
	query := db.read.Order("seq DESC").Limit(limit)
	if before > 0 {
		query = query.Where("seq < ?", before)
	}
	return all[Run](query, "runs")
}

// ActiveRuns lists the runs that have not ended, newest first.
func (db *DB) ActiveRuns() ([]Run, error) {
	return all[Run](db.read.Where("ended_at IS NULL").Order("seq DESC"), "active runs")
}

// UnfinishedRuns lists the runs that are active or whose screen has yet to catch up.
func (db *DB) UnfinishedRuns() ([]Run, error) {
	return all[Run](db.read.Where("NOT screen_done").Order("seq"), "unfinished runs")
}

// RunCounts counts runs.
type RunCounts struct {
	Total  int `json:"total"`
	Active int `json:"active"`
}

// CountRuns counts all runs and the active ones.
func (db *DB) CountRuns() (counts RunCounts, err error) {
	query := "SELECT (SELECT count(*) FROM runs) AS total, (SELECT count(*) FROM runs WHERE ended_at IS NULL) AS active"
	err = failed("count runs", db.read.Raw(query).Scan(&counts))
	return counts, err
}

// DeleteRun removes a run and all that refers to it, and gives the space back to the file system.
// It works in short steps, since every recording and every hook waits for the one writer.
func (db *DB) DeleteRun(id string) error {
	// From the end, so that what a crash leaves is a recording that stops short, and has no hole.
	for _, rows := range []string{
		"search_entries WHERE run_seq = (SELECT seq FROM runs WHERE id = ?) ORDER BY last_line DESC",
		"line_blocks WHERE run_id = ? ORDER BY last_line DESC",
		"checkpoints WHERE run_id = ? ORDER BY event_id DESC",
		"chunks WHERE run_id = ? ORDER BY last_event DESC",
	} {
		table, _, _ := strings.Cut(rows, " ")
		for more := true; more; {
			result := db.write.Exec("DELETE FROM "+table+" WHERE id IN (SELECT id FROM "+rows+" LIMIT 32)", id)
			if err := failed("delete the run", result); err != nil {
				return err
			}
			more = result.RowsAffected > 0
		}
	}
	if err := failed("delete the run", db.write.Where("id = ?", id).Delete(&Run{})); err != nil {
		return err
	}
	// The pragma frees one page for each row that is read from it.
	for more := true; more; {
		var pages []int
		if err := failed("free the run's space", db.write.Raw("PRAGMA incremental_vacuum(256)").Scan(&pages)); err != nil {
			return err
		}
		more = len(pages) == 256
	}
	// The file shrinks only once the log is folded into it.
	return failed("shrink the database", db.write.Exec("PRAGMA wal_checkpoint(TRUNCATE)"))
}
