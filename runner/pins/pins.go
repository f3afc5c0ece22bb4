// Package pins keeps the parts of a run that people mark as evidence, and reads the window around any part.
//
// A pin keeps the text that it was made on, and never shows other text as that. An artifact is stored
// under a name of Viewport's own making; the name that it came with is only a label.
package pins

import (
	"context"
	"strings"
	"unicode/utf8"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/evidence"
	"viewport/runner/feed"
	"viewport/runner/record"
)

// Changed is published with a run's id when its pins or their artifacts change.
const Changed feed.Kind = "pins"

const (
	// MaxNote is the most characters in a note.
	MaxNote  = 10_000
	maxPins  = 1000
	maxQuote = 16 << 10
)

// Pins keeps the pins of a Runner's runs.
type Pins struct {
	db     *models.DB
	runner *runner.Runner
}

// New makes the Pins of a Runner's runs.
func New(runs *runner.Runner) *Pins { return &Pins{db: runs.DB, runner: runs} }

// Request is what to pin.
type Request struct {
	Place
	Note string `json:"note" form:"note"`
}

// Add pins a part of a run.
func (p *Pins) Add(ctx context.Context, runID string, request Request, device models.Device) (*models.Pin, error) {
	run, text, err := p.open(ctx, runID)
	if err != nil {
		return nil, err
	}
	c, err := p.read(ctx, run, text, request.Place, Margins{})
	if err != nil {
		return nil, err
	}
	quoted := c.Text()
	if !c.ByLine && strings.TrimSpace(request.Selection) != "" {
		quoted, c.Span = request.Selection, evidence.Span{} // it was on the screen, but is not in the transcript
	}
	pin := &models.Pin{
		RunID: runID, EventID: c.EventID, ToEventID: c.ToEventID, Line: c.Line, ToLine: c.ToLine, Text: quote(quoted),
		Device: device, At: c.At, Artifacts: []models.Artifact{},
	}
	return pin, p.change(runID, func(tx *models.DB) error {
		count, err := tx.CountPins(runID)
		if count >= maxPins {
			return models.Conflict.Errorf("too_many_pins", "A run may have at most %d pins. Remove one first.", maxPins)
		}
		if err == nil {
			err = tx.AddPin(pin)
		}
		if err != nil {
			return err
		}
		return setNote(tx, pin, request.Note)
	})
}

// quote gives as much of a text as a pin keeps.
func quote(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxQuote)], "") }

// SetNote replaces a pin's note.
func (p *Pins) SetNote(id int64, note string) (*models.Pin, error) {
	pin, err := p.db.Pin(id)
	if err != nil {
		return nil, err
	}
	return pin, p.change(pin.RunID, func(tx *models.DB) error { return setNote(tx, pin, note) })
}

func setNote(tx *models.DB, pin *models.Pin, note string) error {
	pin.Note = strings.ToValidUTF8(strings.ReplaceAll(note, "\r\n", "\n"), "\ufffd")
	if length := utf8.RuneCountInString(pin.Note); length > MaxNote {
		return models.TooLarge.Errorf("too_large", "A note may hold at most %d characters, and this one has %d. Attach it as a file.", MaxNote, length)
	}
	run, err := tx.Run(pin.RunID)
	if err == nil {
		err = tx.SetPinNote(pin.ID, pin.Note)
	}
	if err == nil {
		err = tx.DeletePinEntries(pin.ID)
	}
	if err != nil || pin.Note == "" {
		return err
	}
	var lines record.Block
	lines.AddText(pin.EventID, pin.Note)
	return tx.AddSearchEntries(lines.Entry(models.SearchEntry{RunSeq: run.Seq, Kind: models.NoteText, PinID: &pin.ID}))
}

// Remove deletes a pin and its artifacts, and gives it as it was.
func (p *Pins) Remove(id int64) (*models.Pin, error) {
	pin, err := p.db.Pin(id)
	if err != nil {
		return nil, err
	}
	return pin, p.change(pin.RunID, func(tx *models.DB) error {
		pin, err := tx.Pin(id) // an upload may have ended since
		if err == nil {
			err = p.removeFiles(pin.Artifacts...)
		}
		if err != nil {
			return err
		}
		return tx.DeletePin(id)
	})
}

func (p *Pins) change(runID string, work func(tx *models.DB) error) error {
	defer p.runner.Feed.Publish(Changed, runID)
	return p.db.Tx(work)
}
