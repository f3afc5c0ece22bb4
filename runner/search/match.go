package search

import (
	"bytes"
	"sync"
	"unicode/utf8"

	"viewport/models"
	"viewport/runner/record"
)

// A long line is cut to this many characters on each side of the match.
const lead, trail = 100, 300

// Hit is a line that holds the text.
type Hit struct {
	RunID   string          `json:"runId"`
	EventID int64           `json:"eventId"`
	Line    *int64          `json:"line"` // in the transcript, for terminal text
	Kind    models.TextKind `json:"kind"`
	Text    string          `json:"text"`
	TurnID  *int64          `json:"turnId,omitempty"`
	PinID   *int64          `json:"pinId,omitempty"`
	Path    string          `json:"path,omitempty"`
	// Text[Start:End] is the first match.
	Start int `json:"-"`
	End   int `json:"-"`

	position position
}

var foldBuffers = sync.Pool{New: func() any { return new([]byte) }}

// match gives the hits in a block that follow the finder's last, at most as many as it lacks.
func (f *finder) match(entry *models.FoundEntry, block *record.Block) (hits []Hit) {
	buffer := foldBuffers.Get().(*[]byte)
	defer foldBuffers.Put(buffer)
	*buffer = record.Fold((*buffer)[:0], block.Text)
	rest := *buffer
	next := bytes.Index(rest, f.folded)
	for line := range block.Lines() {
		if next < 0 || len(f.hits)+len(hits) > f.query.Limit {
			break
		}
		end := bytes.IndexByte(rest, '\n') + 1
		if next >= end {
			rest, next = rest[end:], next-end
			continue
		}
		hit := Hit{RunID: entry.RunID, EventID: line.Event, Kind: entry.Kind, TurnID: entry.TurnID, PinID: entry.PinID, Path: entry.Path}
		if hit.position = (position{entry.RunSeq, entry.ID, line.Number}); entry.Kind == models.TerminalText {
			hit.Line, hit.position.entry = new(line.Number), 0
		}
		if at := hit.position; at.runSeq != f.last.runSeq || at.entry != f.last.entry || at.line > f.last.line {
			hit.excerpt(line.Text, utf8.RuneCount(rest[:next]), utf8.RuneCount(f.folded))
			hits = append(hits, hit)
		}
		rest = rest[end:]
		next = bytes.Index(rest, f.folded)
	}
	return hits
}

// excerpt sets the hit's text from a line, and the place and length of the match in characters.
func (h *Hit) excerpt(line []byte, start, length int) {
	take := func(characters int) (taken string) {
		size := 0
		for ; characters > 0 && size < len(line); characters-- {
			_, n := utf8.DecodeRune(line[size:])
			size += n
		}
		taken, line = string(line[:size]), line[size:]
		return taken
	}
	if take(start-lead) != "" {
		h.Text = "…"
	}
	h.Text += take(min(start, lead))
	h.Start = len(h.Text)
	h.Text += take(length)
	h.End = len(h.Text)
	if h.Text += take(trail); len(line) > 0 {
		h.Text += "…"
	}
}
