package record

import (
	"slices"

	"viewport/models"
)

// Text reads a run's lines at any place, at a cost that does not depend on its length.
type Text struct {
	DB    *models.DB
	RunID string
	// Unstored holds the last lines of an active run as they stood at one moment. Lines stored since are passed over.
	Unstored []*Block

	recent []*Block
}

// BlockAt gives the block that holds a line. Past the end, the error is NotFound.
func (t *Text) BlockAt(line int64) (*Block, error) {
	for _, block := range slices.Concat(t.Unstored, t.recent) {
		if block.First <= line && line <= block.Last() {
			return block, nil
		}
	}
	if len(t.Unstored) > 0 && line >= t.Unstored[0].First {
		return nil, models.NotFound.Errorf("not_found", "There is no later text.")
	}
	stored, err := t.DB.LineBlockAfter(t.RunID, line-1)
	if err != nil {
		return nil, err
	}
	block, err := UnpackBlock(stored)
	if err == nil {
		t.recent = append(t.recent[max(len(t.recent)-1, 0):], block)
	}
	return block, err
}

// Count gives the number of lines.
func (t *Text) Count() (int64, error) {
	if len(t.Unstored) > 0 {
		return t.Unstored[len(t.Unstored)-1].Last(), nil
	}
	return t.DB.StoredLines(t.RunID)
}

// BlockOfEvent gives the earliest block that an event or a later one wrote to, or else the last. With no text, the error is NotFound.
func (t *Text) BlockOfEvent(event int64) (*Block, error) {
	line, err := t.DB.LineOfEvent(t.RunID, event)
	if err != nil {
		return nil, err
	}
	count, err := t.Count()
	if err != nil {
		return nil, err
	}
	if line > 0 {
		return t.BlockAt(min(line, count))
	}
	for _, block := range t.Unstored {
		if slices.ContainsFunc(block.marks, func(m mark) bool { return m.event >= event }) {
			return block, nil
		}
	}
	return t.BlockAt(count)
}

// Range gives the lines from one number towards another, in that order, which may be backward.
// It stops early at the end of the text, and at the line that takes it past maxBytes.
func (t *Text) Range(from, to int64, maxBytes int) (lines []Line, err error) {
	low, high := max(min(from, to), 1), max(from, to)
	for at := from; low <= at && at <= high; {
		block, err := t.BlockAt(at)
		if models.NotFound.Is(err) {
			break
		}
		if err != nil {
			return nil, err
		}
		var part []Line
		for line := range block.Lines() {
			if line.Number > high {
				break
			}
			if line.Number >= low {
				part = append(part, line)
			}
		}
		if at = block.Last() + 1; to < from {
			at = block.First - 1
			slices.Reverse(part)
		}
		for _, line := range part {
			lines = append(lines, line)
			if maxBytes -= len(line.Text) + 1; maxBytes <= 0 {
				return lines, nil
			}
		}
	}
	return lines, nil
}
