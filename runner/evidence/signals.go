package evidence

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"viewport/runner/record"
)

const (
	// MaxSignals is the most signals of one kind that are kept.
	MaxSignals = 200
	// maxSignalText is how many bytes of a line a signal quotes.
	maxSignalText = 300
)

// Signal is a place in a run that may be worth a look.
type Signal struct {
	Text       string    `json:"text"`
	Line       int64     `json:"line,omitempty"`
	EventID    int64     `json:"eventId"`
	At         time.Time `json:"at"`
	DurationMs int64     `json:"durationMs,omitempty"`

	// A marker's text is also given under the name of its attribute.
	Name   string `json:"name,omitempty"`
	Status string `json:"status,omitempty"`
}

// Signals are what a run announced with markers, and what its output suggests.
type Signals struct {
	Milestones []Signal `json:"milestones"`
	Results    []Signal `json:"results"`
	Notes      []Signal `json:"notes"`
	Errors     []Signal `json:"errors"`
	Files      []Signal `json:"files"`
	IdleGaps   []Signal `json:"idleGaps"`
	// ErrorLines counts all the lines that look like errors, also those that Errors had no room for.
	ErrorLines int64 `json:"errorLines"`
}

// SignalGroup is the signals of one kind.
type SignalGroup struct {
	Title   string
	Signals []Signal
	Total   int64 // counts those that were not kept too, where that is known
}

// Groups lists the kinds that have signals, in the order in which they are shown.
func (s Signals) Groups() []SignalGroup {
	whole := func(title string, signals []Signal) SignalGroup {
		return SignalGroup{title, signals, int64(len(signals))}
	}
	return slices.DeleteFunc([]SignalGroup{
		whole("Results", s.Results), whole("Milestones", s.Milestones), whole("Notes", s.Notes),
		{"Lines that look like errors", s.Errors, s.ErrorLines}, whole("Files named", s.Files), whole("Idle gaps", s.IdleGaps),
	}, func(group SignalGroup) bool { return len(group.Signals) == 0 })
}

// Scan finds signals in a transcript. It can be stored, and taken up again where it stopped.
type Scan struct {
	Signals
	Through int64  // the last line read
	Last    Signal // the last line that is not blank
	Open    Signal // a marker whose end is yet to come
}

// Add takes in the lines of a block that have not been read.
func (s *Scan) Add(block *record.Block) {
	var last record.Line
	suspects, paths := suspectLines(block), map[string]bool{}
	for _, file := range s.Files {
		paths[file.Text] = true
	}
	for line := range block.Lines() {
		if line.Number <= s.Through {
			continue
		}
		if s.Through = line.Number; len(line.Text) == 0 {
			continue
		}
		last = line
		if s.readMarkers(line) {
			continue
		}
		if level := suspects[line.Number]; level == certain || level == possible && looksLikeError(line.Text) {
			s.ErrorLines++
			s.Errors = keepEnds(s.Errors, signalAt(line, Quote(line.Text)))
		}
		if len(s.Files) == MaxSignals {
			continue
		}
		for path := range pathsIn(line.Text) {
			if !paths[string(path)] && len(s.Files) < MaxSignals {
				paths[string(path)], s.Files = true, append(s.Files, signalAt(line, string(path)))
			}
		}
	}
	if last.Number > 0 {
		s.Last = signalAt(last, Quote(last.Text))
	}
}

func signalAt(line record.Line, text string) Signal {
	return Signal{Text: text, Line: line.Number, EventID: line.Event, At: line.At}
}

// keepEnds appends to a list that, once full, keeps its first half and its newest.
func keepEnds(list []Signal, signal Signal) []Signal {
	if len(list) == MaxSignals {
		list = slices.Delete(list, MaxSignals/2, MaxSignals/2+1)
	}
	return append(list, signal)
}

// Quote gives as much of a line as a signal shows.
func Quote(line []byte) string {
	if line = bytes.TrimSpace(line); len(line) > maxSignalText {
		return strings.ToValidUTF8(string(line[:maxSignalText]), "") + "…"
	}
	return string(line)
}
