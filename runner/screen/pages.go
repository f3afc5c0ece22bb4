package screen

import (
	"slices"
	"time"
)

// The alternate buffer has no scrollback, so its text is recovered by comparing each page that stood on
// screen with the one before. Lines that scrolled out of view are kept, and so are those that vanished
// after standing long enough to be read. Lines rewritten in place count only in their last form.

const (
	// A page is read when output pauses for pageQuiet, and without a pause every pageInterval.
	pageQuiet    = int64(10 * time.Millisecond / time.Microsecond)
	pageInterval = int64(100 * time.Millisecond / time.Microsecond)
	// frameTimeout is how long a synchronized frame may stay unfinished.
	frameTimeout = int64(time.Second / time.Microsecond)
)

// pages holds, in reading order, the lines on the alternate screen and the vanished ones among them.
// A vanished line becomes final when no visible line comes before it.
type pages struct {
	Lines []pageLine
	// ReadAt is when the last page was read, and CursorY where the cursor was.
	ReadAt  int64
	CursorY int
}

type pageLine struct {
	Text  string
	Hash  uint64
	Stamp stamp // when the text appeared
	Y     int
	// Spaced says that a blank row or a rule comes before the line.
	Spaced bool
	// Ticks counts rewrites that changed only digits and symbols.
	Ticks int
	Fate  fate
	// Final says that the transcript has the line, and Protected that it must get it even if it vanishes.
	Final, Protected bool
}

type fate uint8

const (
	visible   fate = iota
	scrolled       // left the view as part of the text
	replaced       // gave way to something else, as a dialog does
	forgotten      // was only a passing state
)

func (s *Screen) pageStood(until int64) bool {
	if s.Switches.on(modeSync) {
		return until-s.Now.At >= frameTimeout
	}
	return until-s.Now.At >= pageQuiet || until-s.Pages.ReadAt >= pageInterval
}

// beginFrame reads a page that output too quick to pause is about to draw over.
func (s *Screen) beginFrame() {
	if !s.Switches.alt() || s.Switches.on(modeSync) || s.Switches.on(modeCursorShown) { // a pager shows its cursor, and goes home to scroll back
		return
	}
	unread := 0
	for _, r := range s.Alt.Rows {
		unread += pick(r.Read, 0, 1)
	}
	if unread >= minPage {
		s.readPage()
	}
}

func (s *Screen) readPage() {
	g := &s.Pages
	g.ReadAt = s.Now.At
	// A blank page is the moment between a clear and its redraw.
	if page := s.page(); len(page) > 0 {
		g.turn(page, s.Now.At, &s.Text.Seen)
		g.CursorY = s.Cursor.Y
		s.keepPageLines(g.due(s.Rows))
	}
}

// page returns the lines of text on the alternate screen.
func (s *Screen) page() []pageLine {
	page := make([]pageLine, 0, s.Rows)
	var text []byte
	var at stamp
	spaced := false
	for y, r := range s.Alt.Rows {
		r.Read = true
		s.scratch.read(r, s.Cols, s.Alt.continues(y))
		text, at = append(text, s.scratch.Text...), at.latest(r.Stamp)
		if s.scratch.Continues {
			continue
		}
		decoration := isDecoration(text)
		if !decoration {
			text = plainSpaces(text)
			page = append(page, pageLine{Text: string(text), Hash: textHash(text), Stamp: at, Y: y, Spaced: spaced})
		}
		text, at, spaced = text[:0], stamp{}, decoration
	}
	return page
}

// due returns how many lines are ready for the transcript. Vanished lines do not wait for ever behind a
// visible one, such as a fixed heading: at most `waiting` of them stay.
func (g *pages) due(waiting int) int {
	n := 0
	for i, l := range slices.Backward(g.Lines) {
		if l.Fate != visible {
			if waiting--; waiting < 0 {
				n = i + 1
				break
			}
		}
	}
	for n < len(g.Lines) && (g.Lines[n].Fate != visible || g.Lines[n].Final) {
		n++
	}
	return n
}

// keepPageLines adds the first n lines to the transcript, and forgets the vanished ones among them.
func (s *Screen) keepPageLines(n int) {
	t, lines := &s.Text, s.Pages.Lines
	for i := range lines[:n] {
		l := &lines[i]
		if !l.Final && !isSpinner(l.Text) && (l.Fate != replaced || !t.Seen.has(l.Hash)) {
			if t.Stamp = l.Stamp; l.Spaced && !t.Blank && t.Taken+int64(len(t.Final)) > 0 {
				t.endLine()
			}
			t.Bytes = append(t.Bytes, l.Text...)
			t.endLine()
			t.Seen.add(l.Hash)
		}
		l.Final = true
	}
	s.Pages.Lines = slices.DeleteFunc(lines, func(l pageLine) bool { return l.Final && l.Fate != visible })
}

func (s *Screen) closePages() {
	s.readPage()
	s.keepPageLines(len(s.Pages.Lines))
	s.Pages = pages{}
}

// protect makes sure that the visible lines reach the transcript, before a resize cuts them.
func (g *pages) protect() {
	for i := range g.Lines {
		g.Lines[i].Protected = true
	}
}
