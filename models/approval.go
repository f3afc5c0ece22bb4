package models

import (
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm"
)

// ApprovalState is where an approval stands.
type ApprovalState string

// An approval is pending until it takes one of the other states for good.
const (
	ApprovalPending   ApprovalState = "pending"
	ApprovalAllowed   ApprovalState = "allowed"
	ApprovalDenied    ApprovalState = "denied"
	ApprovalExpired   ApprovalState = "expired" // the agent stopped waiting
	ApprovalElsewhere ApprovalState = "answered-elsewhere"
)

// Via is the way in which a decision reaches the agent.
type Via string

// The ways to answer.
const (
	ViaReview Via = "review" // review mode holds the call, and the agent shows no dialog
	ViaHook   Via = "hook"   // the agent's permission hook waits beside its dialog
	ViaKeys   Via = "keys"   // a key is pressed in the agent's dialog
)

// Approval is something that an agent waits for a person to decide.
type Approval struct {
	ID      int64  `json:"id"`
	RunID   string `json:"runId"`
	EventID int64  `json:"-"` // the hook report that asked, or 0 for a dialog that only the screen shows
	Turn    int    `json:"turn"`
	Via     Via    `json:"via"`
	// Kind is shell, write, edit, read, question, plan or other for a tool, and dialog where only the screen tells.
	Kind      string          `json:"kind"`
	Tool      Optional        `json:"tool"`
	Subject   string          `json:"subject"` // one short line, which may hold code
	Digest    string          `json:"digest"`
	State     ApprovalState   `json:"state"`
	CreatedAt time.Time       `json:"createdAt"`
	SettledAt *time.Time      `json:"settledAt"`
	Reply     []byte          `json:"-"` // for the hook, kept in case the server dies before it is sent
	Input     json.RawMessage `json:"input" gorm:"serializer:json"`
	Edited    json.RawMessage `json:"editedInput,omitempty" gorm:"serializer:json"` // what was allowed in place of Input
	Detail    ApprovalDetail  `json:"detail" gorm:"serializer:json"`
}

// ApprovalDetail is what an approval's card shows and offers.
type ApprovalDetail struct {
	Command   string         `json:"command,omitempty"`
	Files     []ProposedFile `json:"files,omitempty"`
	NoPreview string         `json:"noPreview,omitempty"` // why Files is not known
	Questions []Question     `json:"questions,omitempty"`
	Plan      string         `json:"plan,omitempty"`
	Dialog    *Dialog        `json:"dialog,omitempty"`
	Editable  bool           `json:"editable"`
	Session   string         `json:"session,omitempty"` // what allowing for the session would allow
}

// ProposedFile is what a call would do to one file.
type ProposedFile struct {
	Path    string         `json:"path"`
	Change  string         `json:"change"` // added, modified or deleted
	Binary  bool           `json:"binary"`
	Added   int            `json:"added"`
	Removed int            `json:"removed"`
	Lines   []ProposedLine `json:"lines"`
}

// ProposedLine is a changed line, or one of those around it.
type ProposedLine struct {
	ID     int    `json:"id,omitempty"` // counts the changed lines of all the files from 1
	Op     string `json:"op"`           // add, del, same, or gap for lines left out
	Number int    `json:"number,omitempty"`
	Text   string `json:"text"` // without its line end
}

// Question is one that an agent puts to its user.
type Question struct {
	Text     string           `json:"text"`
	Options  []QuestionOption `json:"options"`
	Multiple bool             `json:"multiple"`
}

// QuestionOption is one answer that a Question offers.
type QuestionOption struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// Dialog is a choice on an agent's screen.
type Dialog struct {
	Kind    string   `json:"kind"` // permission, question, plan or other
	Text    string   `json:"text"`
	Options []string `json:"options"`
	YesOrNo bool     `json:"yesOrNo"` // one option allows and one denies
	Screen  string   `json:"screen,omitempty"`
}

// SaveApproval stores a new or changed approval.
func (db *DB) SaveApproval(approval *Approval) error {
	return failed("store the approval", db.write.Save(approval))
}

// Approval loads one approval.
func (db *DB) Approval(id int64) (*Approval, error) {
	return first[Approval](db.read.Where("id = ?", id), fmt.Sprint("approval ", id))
}

// ApprovalOfEvent loads the approval that a hook report made.
func (db *DB) ApprovalOfEvent(runID string, event int64) (*Approval, error) {
	return first[Approval](db.read.Where("run_id = ? AND event_id = ?", runID, event), fmt.Sprint("approval for event ", event))
}

// PendingApprovals lists what waits in one run, or in all if runID is empty, oldest first. A limit of -1 is none.
func (db *DB) PendingApprovals(runID string, after int64, limit int) ([]Approval, error) {
	query := db.pendingApprovals().Where("id > ?", after).Limit(limit)
	if runID != "" {
		query = query.Where("run_id = ?", runID)
	}
	return all[Approval](query, "pending approvals")
}

// PendingApprovalHeads lists all that waits, oldest first, without the Input and Detail that a card needs.
func (db *DB) PendingApprovalHeads() ([]Approval, error) {
	return all[Approval](db.pendingApprovals().Omit("reply", "input", "edited", "detail"), "pending approvals")
}

// pendingApprovals spells the state out, since SQLite uses a partial index only for a literal.
func (db *DB) pendingApprovals() *gorm.DB { return db.read.Where("state = 'pending'").Order("id") }
