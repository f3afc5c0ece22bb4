package models

import (
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// TurnState says whether a turn is over, and how.
type TurnState string

// The states of a turn.
const (
	TurnOpen        TurnState = "open"
	TurnClosed      TurnState = "closed"
	TurnInterrupted TurnState = "interrupted"
)

// Origin says what marked a turn's start.
type Origin string

// The origins of a turn.
const (
	FromPrompt   Origin = "prompt"   // the agent reported a prompt
	FromFollowUp Origin = "followUp" // the agent or a subagent worked on after a turn had ended
	FromCut      Origin = "cut"      // there are no hooks: it began with the run, or where a person cut it
	Between      Origin = "between"  // no turn at all: what changed while the agent was not at work
)

// The states of a turn's review. It is empty where there is nothing to review.
const (
	Pending  Optional = "pending"
	Approved Optional = "approved"
	Rejected Optional = "rejected"
	Undone   Optional = "undone"
)

// Turn is one stretch of an agent's work and what it changed.
type Turn struct {
	ID        int64     `json:"id"`
	RunID     string    `json:"runId"`
	Workspace string    `json:"-"`
	Number    int       `json:"number"` // from 1; changes between turns have that of the turn before
	Origin    Origin    `json:"origin"`
	AgentTurn string    `json:"-"`
	Prompt    string    `json:"prompt"`
	Message   string    `json:"message"`
	State     TurnState `json:"state"`
	Review    Optional  `json:"review"`
	Digest    string    `json:"digest"`
	Task      Optional  `json:"task"`

	Files     []TurnFile `json:"files"`
	Calls     []ToolCall `json:"calls"`
	FileCount int        `json:"fileCount"`
	Added     int        `json:"added"`
	Removed   int        `json:"removed"`

	Comments    []Comment    `json:"-"`
	ViewedMarks []ViewedMark `json:"-"`

	Unavailable     Optional   `json:"unavailable"` // why the changes are not known
	Caveats         []string   `json:"caveats,omitempty" gorm:"serializer:json"`
	Omitted         []Omission `json:"omitted,omitempty" gorm:"serializer:json"`
	OmittedCount    int        `json:"omittedCount"`
	Overlaps        []RunName  `json:"overlaps,omitempty" gorm:"serializer:json"` // other runs at work in the same folder
	HeadMoved       bool       `json:"headMoved"`
	EditedAfterTest bool       `json:"editedAfterTest"`

	StartSnapshot []byte     `json:"-"`
	EndSnapshot   []byte     `json:"-"`
	StartEvent    int64      `json:"startEventId"`
	EndEvent      int64      `json:"endEventId"`
	StartedAt     time.Time  `json:"startedAt"`
	CompletedAt   *time.Time `json:"completedAt"`
}

// Omission is a path that a snapshot left out.
type Omission struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// RunName refers to a run that may since have been deleted.
type RunName struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Tracking is how far a run's hook reports have been made into turns.
type Tracking struct {
	RunID        string `gorm:"primaryKey"`
	Cursor       int64  // the last report handled
	Turns        int
	Snapshot     []byte // the newest one
	SnapshotAt   time.Time
	Tested       string // the id of the snapshot taken after the last test command
	QueuedPrompt string // typed during a turn, and perhaps yet to run as its own
	SessionID    string
	Transcript   string
	Done         bool
}

// SaveTracking stores a tracking.
func (db *DB) SaveTracking(tracking *Tracking) error {
	return failed("store the run's progress", db.write.Save(tracking))
}

// Tracking loads a run's tracking.
func (db *DB) Tracking(runID string) (*Tracking, error) {
	return first[Tracking](db.read.Where("run_id = ?", runID), "run "+runID)
}

// UnfinishedTrackings lists the trackings with work left.
func (db *DB) UnfinishedTrackings() ([]Tracking, error) {
	return all[Tracking](db.read.Where("NOT done"), "unfinished turns")
}

// SaveTurn stores a turn, without its files and calls.
func (db *DB) SaveTurn(turn *Turn) error {
	return failed("store the turn", db.write.Omit(clause.Associations).Save(turn))
}

func withDetail(query *gorm.DB) *gorm.DB {
	return query.Preload("Files", func(q *gorm.DB) *gorm.DB { return q.Order("path") }).
		Preload("Calls", func(q *gorm.DB) *gorm.DB { return q.Order("id") }).
		Preload("Comments", inReadingOrder).Preload("ViewedMarks")
}

// Turn loads a turn with its files and calls.
func (db *DB) Turn(id int64) (*Turn, error) {
	return first[Turn](withDetail(db.read).Where("id = ?", id), fmt.Sprint("turn ", id))
}

// OpenTurn loads a run's open turn with its files and calls.
func (db *DB) OpenTurn(runID string) (*Turn, error) {
	return first[Turn](withDetail(db.read).Where("run_id = ? AND state = ?", runID, TurnOpen), "open turn")
}

// Turns lists a run's turns after an id, oldest first, with their files and calls.
func (db *DB) Turns(runID string, after int64, limit int) ([]Turn, error) {
	return all[Turn](withDetail(db.read).Where("run_id = ? AND id > ?", runID, after).Order("id").Limit(limit), "turns")
}

// TurnsWithFiles lists a run's turns after an id, oldest first, with their files alone.
func (db *DB) TurnsWithFiles(runID string, after int64, limit int) ([]Turn, error) {
	query := db.read.Preload("Files").Omit("prompt", "message", "start_snapshot", "end_snapshot")
	return all[Turn](query.Where("run_id = ? AND id > ?", runID, after).Order("id").Limit(limit), "turns")
}

// LastApproved loads a run's newest approved turn, without its files and calls.
func (db *DB) LastApproved(runID string) (*Turn, error) {
	return first[Turn](db.read.Where("run_id = ? AND review = ?", runID, Approved).Order("id DESC"), "approved turn")
}

// TurnBack gives the id of the turn that lies count turns before another, or before the newest if from is 0.
// It gives 0 if there is none so far back.
func (db *DB) TurnBack(runID string, from int64, count int) (id int64, err error) {
	query := db.read.Model(&Turn{}).Select("id").Where("run_id = ?", runID).Order("id DESC").Offset(count).Limit(1)
	if from > 0 {
		query = query.Where("id <= ?", from)
	}
	err = failed("count turns", query.Scan(&id))
	return id, err
}

// Overlap is a run that had a turn under way during another's.
type Overlap struct {
	RunName
	Hookless bool // no hook marked that turn, so it is open whether or not the run is at work
}

// Overlapping lists the other runs that had a turn under way in the same workspace during this one.
func (db *DB) Overlapping(turn *Turn, until time.Time) ([]Overlap, error) {
	query := db.read.Table("turns").Select("runs.id, runs.name, min(turns.origin = ?) AS hookless", FromCut).
		Joins("JOIN runs ON runs.id = turns.run_id").
		Where("turns.workspace = ? AND turns.run_id <> ? AND turns.origin <> ?", turn.Workspace, turn.RunID, Between).
		Where("turns.started_at < ? AND (turns.completed_at IS NULL OR turns.completed_at > ?)", until, turn.StartedAt).
		Group("runs.id").Order("hookless, runs.id").Limit(20)
	return all[Overlap](query, "overlapping runs")
}
