// Package screen emulates a terminal, to know what a run shows now and what it has said.
//
// The grid follows xterm.js with its Unicode 11 widths, because that is what viewers run. Screen and
// transcript depend only on the events, times and bytes given, never on the clock or on when they are
// read, so both can be rebuilt from a recording or from any checkpoint of it. No input makes it fail.
package screen

import (
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	minCols, maxCols = 2, 1000
	minRows, maxRows = 1, 500
)

// Options describe a new screen. The size is clamped to 2..1000 columns and 1..500 rows.
type Options struct {
	Cols, Rows int
	// NewlineMode makes a line feed return the carriage too, for a run on pipes.
	NewlineMode bool
}

// Screen is one run's terminal. It is not safe for concurrent use.
type Screen struct {
	terminal
	record
	lexer   lexer
	replies []byte
	scratch styledText
}

// record is the state that outlives a full reset.
type record struct {
	Piped   bool
	Now     stamp
	History history
	Text    transcript
	Pages   pages
}

// terminal is the state that a full reset clears.
type terminal struct {
	Cols, Rows    int
	Main, Alt     buffer
	Cursor        cursor
	Tabs          []bool
	Switches      switches
	Title, Status string
	// Climbed says that the cursor last went up by a relative move, as inline repainting does.
	Climbed bool
}

// stamp names an event and its time in microseconds.
type stamp struct{ Event, At int64 }

// New returns a blank screen.
func New(o Options) *Screen {
	s := &Screen{record: record{Piped: o.NewlineMode}}
	s.powerOn(clampSize(o.Cols, o.Rows))
	return s
}

func clampSize(cols, rows int) (int, int) {
	return clamp(cols, minCols, maxCols), clamp(rows, minRows, maxRows)
}

func clamp(n, low, high int) int { return max(low, min(n, high)) }

func (s *Screen) powerOn(cols, rows int) {
	s.terminal = terminal{Cols: cols, Rows: rows, Main: newBuffer(rows), Alt: newBuffer(rows), Tabs: fitTabs(nil, cols)}
	s.Switches.Newline = s.Piped
}

// Size returns the screen's columns and rows.
func (s *Screen) Size() (cols, rows int) { return s.Cols, s.Rows }

// Write applies the output of one event. It returns what a terminal would answer to the queries in it.
func (s *Screen) Write(event int64, at time.Time, p []byte) (replies []byte) {
	s.begin(event, at)
	for len(p) > 0 {
		n := 1
		switch b := p[0]; {
		case b == ansi.ESC || s.lexer.inSequence():
			var t token
			t, n = s.lexer.sequence(p)
			s.dispatch(t, p[n-1])
		case b >= utf8.RuneSelf || len(s.lexer.held) > 0:
			n = s.printUnicode(p)
		case b >= ' ' && b < ansi.DEL:
			n = s.printASCII(p)
		default:
			s.control(b)
		}
		p = p[n:]
	}
	replies, s.replies = s.replies, nil
	return replies
}

// begin moves on to an event, first reading the page that the one before it left standing.
func (s *Screen) begin(event int64, at time.Time) {
	next := stamp{event, at.UnixMicro()}
	if s.Switches.alt() && next.At != s.Now.At && s.pageStood(next.At) {
		s.readPage()
	}
	s.Now = next
}

func (s *Screen) dispatch(t token, last byte) {
	switch t {
	case tokenControl:
		s.control(last)
	case tokenEscape:
		s.escape(s.lexer.command())
	case tokenCSI:
		s.csi(s.lexer.command(), s.lexer.params())
	case tokenOSC:
		s.osc(s.lexer.parser.Data(), last)
	}
}

func (s *Screen) buffer() *buffer {
	if s.Switches.alt() {
		return &s.Alt
	}
	return &s.Main
}
