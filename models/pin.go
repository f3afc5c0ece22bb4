package models

import (
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"
)

// Pin marks a moment or a stretch of a run as evidence.
type Pin struct {
	ID        int64  `json:"id"`
	RunID     string `json:"runId"`
	EventID   int64  `json:"eventId"`
	ToEventID int64  `json:"toEventId"`
	// Line and ToLine are as numbered when the pin was made, or 0 if the transcript had no such lines.
	// Lines still on the screen can change later, so Text keeps what they said.
	Line      int64      `json:"line"`
	ToLine    int64      `json:"toLine"`
	Text      string     `json:"text"`
	Note      string     `json:"note"`
	Device    Device     `json:"device"`
	At        time.Time  `json:"at"` // of EventID
	CreatedAt time.Time  `json:"createdAt"`
	Artifacts []Artifact `json:"artifacts"`
}

// Artifact is a file attached to a pin.
type Artifact struct {
	ID        int64     `json:"id"`
	PinID     int64     `json:"pinId"`
	Name      string    `json:"name"` // has no folder part, and need not be unique
	Type      string    `json:"type"` // found from the content, never taken from the sender
	Size      int64     `json:"size"`
	SHA256    string    `json:"sha256" gorm:"column:sha256"`
	Path      string    `json:"-"` // from the data folder
	CreatedAt time.Time `json:"createdAt"`
}

// Image reports whether the artifact is a picture that can hold no script. SVG never counts.
func (a *Artifact) Image() bool { return strings.HasPrefix(a.Type, "image/") }

// AddPin stores a new pin.
func (db *DB) AddPin(pin *Pin) error { return failed("store the pin", db.write.Create(pin)) }

// SetPinNote replaces a pin's note.
func (db *DB) SetPinNote(id int64, note string) error {
	return failed("store the note", db.write.Model(&Pin{ID: id}).Update("note", note))
}

func (db *DB) pins() *gorm.DB {
	return db.read.Preload("Artifacts", func(q *gorm.DB) *gorm.DB { return q.Order("id") })
}

// Pin loads a pin with its artifacts.
func (db *DB) Pin(id int64) (*Pin, error) {
	return first[Pin](db.pins().Where("id = ?", id), fmt.Sprint("pin ", id))
}

// Pins lists a run's pins after an id, oldest first, with their artifacts.
func (db *DB) Pins(runID string, after int64, limit int) ([]Pin, error) {
	return all[Pin](db.pins().Where("run_id = ? AND id > ?", runID, after).Order("id").Limit(limit), "pins")
}

// PinsBefore lists a run's pins before an id, newest first, with their artifacts.
func (db *DB) PinsBefore(runID string, before int64, limit int) ([]Pin, error) {
	return all[Pin](db.pins().Where("run_id = ? AND id < ?", runID, before).Order("id DESC").Limit(limit), "pins")
}

// CountPins counts a run's pins.
func (db *DB) CountPins(runID string) (count int64, err error) {
	err = failed("count pins", db.read.Model(&Pin{}).Where("run_id = ?", runID).Count(&count))
	return count, err
}

// DeletePin removes a pin, and the rows of its artifacts.
func (db *DB) DeletePin(id int64) error {
	return failed("delete the pin", db.write.Delete(&Pin{ID: id}))
}

// AddArtifact stores an artifact's row.
func (db *DB) AddArtifact(artifact *Artifact) error {
	return failed("store the artifact", db.write.Create(artifact))
}

// Artifact loads an artifact's row.
func (db *DB) Artifact(id int64) (*Artifact, error) {
	return first[Artifact](db.read.Where("id = ?", id), fmt.Sprint("artifact ", id))
}

// ArtifactAt loads the row of the artifact that is kept at a path.
func (db *DB) ArtifactAt(path string) (*Artifact, error) {
	return first[Artifact](db.read.Where("path = ?", path), "such artifact")
}

// DeleteArtifact removes an artifact's row.
func (db *DB) DeleteArtifact(id int64) error {
	return failed("delete the artifact", db.write.Delete(&Artifact{ID: id}))
}
