package models

import (
	"fmt"
	"time"
)

// SteerMode says when and how a steer's text is entered.
type SteerMode string

// The modes of a steer.
const (
	SteerSend      SteerMode = "send"       // as soon as the agent can take a prompt
	SteerAfterTurn SteerMode = "after-turn" // once the agent is idle
	SteerInterrupt SteerMode = "interrupt"  // stop the turn, then send
	SteerPaste     SteerMode = "paste"      // into the input box, with no Enter
	SteerRaw       SteerMode = "raw"        // the very bytes, whatever is on screen
)

// SteerState is how far a steer is known to have got.
type SteerState string

// The states of a steer.
const (
	SteerQueued      SteerState = "queued"
	SteerTyped       SteerState = "typed"
	SteerDelivered   SteerState = "delivered"   // the agent reported this very text as a prompt
	SteerUnconfirmed SteerState = "unconfirmed" // it should have by now, and has not
	SteerCancelled   SteerState = "cancelled"   // none of it was typed, and none will be
)

// Steer is text that a person sent to a run, with its receipt.
type Steer struct {
	ID    int64      `json:"id"`
	RunID string     `json:"runId"`
	Text  string     `json:"text"`
	Mode  SteerMode  `json:"mode"`
	State SteerState `json:"state"`
	Note  Optional   `json:"note"` // why it waits, or what else is known
	// Awaited marks a typed steer that is not settled: the next one waits for it.
	Awaited bool `json:"-"`
	// Stranded marks one that may not have arrived, until a person sends it again or dismisses it.
	Stranded  bool      `json:"stranded"`
	ByHook    bool      `json:"byHook"` // it went in a hook's answer, not through the terminal
	Digest    string    `json:"digest"` // the SHA-256 of Text
	Device    Device    `json:"device"`
	CreatedAt time.Time `json:"createdAt"`
	ChangedAt time.Time `json:"changedAt"` // when it took its state
}

// SaveSteer stores a new steer, or the receipt of a known one.
func (db *DB) SaveSteer(steer *Steer) error {
	if steer.ID == 0 {
		return failed("store the steer", db.write.Create(steer))
	}
	return failed("store the steer's receipt",
		db.write.Model(steer).Select("State", "Note", "Awaited", "Stranded", "ByHook", "ChangedAt").Updates(steer))
}

// DismissSteer notes that a person has dealt with a stranded steer.
func (db *DB) DismissSteer(id int64) error {
	return failed("dismiss the steer", db.write.Model(&Steer{}).Where("id = ?", id).Update("stranded", false))
}

// Steer loads a steer.
func (db *DB) Steer(id int64) (*Steer, error) {
	return first[Steer](db.read.Where("id = ?", id), fmt.Sprint("steer ", id))
}

// Steers lists a run's steers after an id, oldest first.
func (db *DB) Steers(runID string, after int64, limit int) ([]Steer, error) {
	return all[Steer](db.read.Where("run_id = ? AND id > ?", runID, after).Order("id").Limit(limit), "steers")
}

// SteersBefore lists a run's steers before an id, newest first.
func (db *DB) SteersBefore(runID string, before int64, limit int) ([]Steer, error) {
	return all[Steer](db.read.Where("run_id = ? AND id < ?", runID, before).Order("id DESC").Limit(limit), "steers")
}

// OutstandingSteers lists, oldest first, a run's steers that are queued, awaited or stranded. A limit of -1 is none.
func (db *DB) OutstandingSteers(runID string, limit int) ([]Steer, error) {
	return all[Steer](db.read.Where("run_id = ?", runID).Where("state = 'queued' OR awaited OR stranded").Order("id").Limit(limit), "steers")
}

// LastSentSteer loads the newest of a run's steers that was typed and is not in doubt.
func (db *DB) LastSentSteer(runID string) (*Steer, error) {
	sent := []SteerState{SteerTyped, SteerDelivered}
	return first[Steer](db.read.Where("run_id = ? AND state IN ?", runID, sent).Order("id DESC"), "steer that was sent")
}
