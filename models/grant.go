package models

import "gorm.io/gorm"

// GrantState says what became of an approval at the commit gate.
type GrantState string

// A grant is written or refused, and a written one may be withdrawn.
const (
	GrantWritten   GrantState = "written"
	GrantRefused   GrantState = "refused"
	GrantWithdrawn GrantState = "withdrawn"
)

// Grant is what one approval of a turn did at Commandr's commit gate.
type Grant struct {
	DecisionID int64 `gorm:"primaryKey;autoIncrement:false"`
	RunID      string
	TurnID     int64
	Workspace  string
	Checkout   string // the main one, which has the bus
	Task       string
	State      GrantState
	Reason     string // why it was refused or withdrawn
	Token      string // the file's content, by which Viewport knows its own
}

// SaveGrant stores a new or changed grant.
func (db *DB) SaveGrant(grant *Grant) error { return failed("store the grant", db.write.Save(grant)) }

// NewestGrant loads the grant of a turn's latest approval that has one.
func (db *DB) NewestGrant(turn *Turn) (*Grant, error) {
	return first[Grant](db.read.Where("run_id = ? AND turn_id = ?", turn.RunID, turn.ID).Order("decision_id DESC"), "grant")
}

// WrittenGrants lists the grants whose tokens stand.
func (db *DB) WrittenGrants() ([]Grant, error) {
	return all[Grant](db.read.Where("state = 'written'"), "grants")
}

// ConcernsGate reports whether a run has, or had, a task, or shares its workspace with a token.
func (db *DB) ConcernsGate(run *Run) (concerned bool, err error) {
	query := `SELECT EXISTS (SELECT 1 FROM turns WHERE run_id = ? AND task <> '')
		OR EXISTS (SELECT 1 FROM grants WHERE state = 'written' AND workspace = ?)`
	err = failed("load grants", db.read.Raw(query, run.ID, run.Workspace).Scan(&concerned))
	return concerned, err
}

// FollowBranch gives a run the task of its branch, unless it was given one by name. It returns the run's task.
func (db *DB) FollowBranch(runID string, task Optional) (now Optional, err error) {
	update := "UPDATE runs SET task = ?, task_from_branch = 1 WHERE id = ? AND (task = '' OR task_from_branch)"
	if err := failed("store the run's task", db.write.Exec(update, task, runID)); err != nil {
		return "", err
	}
	err = failed("load the run's task", db.write.Raw("SELECT task FROM runs WHERE id = ?", runID).Scan(&now))
	return now, err
}

// standingTurns selects the turns in which an agent changed something that has not been undone.
func (db *DB) standingTurns() *gorm.DB {
	return db.read.Model(&Turn{}).Where("review <> '' AND EXISTS (SELECT 1 FROM turn_files WHERE turn_id = turns.id AND NOT undone)")
}

// NewestStanding gives the id, task, state and review of a run's newest turn with changes that are not undone.
func (db *DB) NewestStanding(runID string) (*Turn, error) {
	return first[Turn](db.standingTurns().Select("id", "task", "state", "review").Where("run_id = ?", runID).Order("id DESC"), "turn with changes")
}

// NewestOfTask is NewestStanding for a task, in each workspace that has worked on it, newest first. It gives id, workspace and digest.
func (db *DB) NewestOfTask(task string) ([]Turn, error) {
	newest := db.standingTurns().Select("max(id)").Where("task <> '' AND task = ?", task).Group("workspace")
	return all[Turn](db.read.Select("id", "workspace", "digest").Where("id IN (?)", newest).Order("id DESC"), "the task's turns")
}

// UngrantedRuns lists the runs with an approved turn that has a task, and whose latest decision has no grant.
func (db *DB) UngrantedRuns() (ids []string, err error) {
	query := `SELECT DISTINCT run_id FROM turns WHERE task <> '' AND review = 'approved' AND NOT EXISTS
		(SELECT 1 FROM grants WHERE decision_id = (SELECT max(id) FROM decisions WHERE turn_id = turns.id))`
	err = failed("list approvals", db.read.Raw(query).Scan(&ids))
	return ids, err
}

// RestoredAfter reports whether any of a run's files were undone or redone after a decision.
func (db *DB) RestoredAfter(runID string, decision int64) (restored bool, err error) {
	query := "SELECT EXISTS (SELECT 1 FROM decisions WHERE run_id = ? AND id > ? AND action IN (?, ?))"
	err = failed("load decisions", db.read.Raw(query, runID, decision, ActionUndo, ActionRedo).Scan(&restored))
	return restored, err
}
