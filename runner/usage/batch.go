package usage

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"viewport/models"
	"viewport/runner/agent"
)

// A batch is kept short, since a run's output waits for the same writer.
const batchBytes, batchItems = 4 << 20, 200

// batch is what a stretch of a transcript says.
type batch struct {
	calls []models.ModelCall
	ends  []string
	notes []models.ToolNote
}

func (f *follower) readBatch(t *transcript, lines *lineReader) (b batch, more bool, err error) {
	f.reading <- struct{}{}
	defer func() { <-f.reading }()
	for from := t.Position; t.Position-from < batchBytes && len(b.calls)+len(b.notes)+len(b.ends) < batchItems; {
		line, more, err := lines.next()
		if !more {
			return b, false, errors.Join(err, lines.mark())
		}
		if len(line) == 0 {
			continue
		}
		if entry, err := f.transcriber.ReadLine(line, t.Thread); err != nil {
			t.Damaged++
		} else {
			f.take(&b, t, entry)
		}
	}
	err = lines.mark()
	return b, err == nil, err
}

// take adds a line to the batch, unless it is from before the run or after it: a session can be resumed.
func (f *follower) take(b *batch, t *transcript, entry agent.Entry) {
	t.Known, t.Thread = t.Known || entry.Known, cmp.Or(t.Thread, entry.Thread)
	if !entry.At.IsZero() && !f.run.Active() && entry.At.After(*f.run.EndedAt) {
		t.Shared = true
		return
	}
	f.noteInstructions(entry.Instructions...)
	if entry.Totals != nil {
		f.noteTotals(t, entry.Totals)
	}
	if entry.At.IsZero() || f.hasPast(t) && entry.At.Before(f.run.StartedAt.Truncate(time.Millisecond)) {
		if entry.Call != nil && entry.At.IsZero() {
			t.Damaged++
		}
		t.Shared = t.Shared || entry.Call != nil
		return
	}
	f.noteIncident(entry.Incident)
	for _, note := range entry.Tools {
		f.noteSubagent(note.Starts)
		b.notes = append(b.notes, noteOf(note, entry.At, t.Subagent))
	}
	if entry.Call == nil {
		return
	}
	if entry.Ends != "" {
		b.calls = slices.DeleteFunc(b.calls, func(call models.ModelCall) bool { return call.Key == entry.Ends && call.State == models.ModelStarted })
		b.ends = append(b.ends, entry.Ends)
	}
	if entry.Call.Subagent = t.Subagent; t.Subagent == "" {
		f.account.Stated = nil // it is out of date
	}
	call := f.modelCall(*entry.Call, entry.At, fmt.Sprint(filepath.Base(t.Path), "@", t.Position))
	if t.Session != "" {
		call.Scope = f.adapter.ID() + "/" + t.Session
	}
	b.calls = append(b.calls, call)
}

// hasPast reports whether a transcript may hold calls from before the run. Otherwise the agent's clock need not agree with Viewport's.
func (f *follower) hasPast(t *transcript) bool {
	return t.Session == "" || t.Session != f.account.Progress.NewSession
}

// noteTotals keeps the agent's own count for a session, if that session is the run and nothing else.
func (f *follower) noteTotals(t *transcript, totals []agent.ModelCall) {
	const maxModels = 50
	otherSession := func(other *transcript) bool { return other.Session != t.Session }
	if t.Shared || len(totals) > maxModels || slices.ContainsFunc(f.transcripts, otherSession) {
		return
	}
	f.account.Stated = nil
	for _, total := range totals {
		call := f.modelCall(total, time.Time{}, "")
		f.account.Stated = append(f.account.Stated, models.Tally{Model: call.Model, Figures: call.Figures})
	}
}

func (f *follower) store(tx *models.DB, t *transcript, b batch) error {
	err := errors.Join(tx.DropModelStarts(f.runID, b.ends), tx.SaveModelCalls(b.calls), tx.SaveTranscript(t.Transcript))
	if len(b.notes) > 0 {
		err = errors.Join(err, f.applyNotes(tx, b.notes))
	}
	return err
}
