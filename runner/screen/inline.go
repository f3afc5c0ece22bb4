package screen

import "time"

// A row of the main buffer becomes final when it scrolls off, or just before it is cleared. What a program
// erases or overwrites in place, such as a spinner or a progress bar, never reaches the transcript.

// redrawWindow is how long after a painting program's clear its output counts as the same text drawn again.
const redrawWindow = int64(250 * time.Millisecond / time.Microsecond)

// painting reports whether the program draws frames, where a plain one prints lines.
func (s *Screen) painting() bool { return s.Switches.on(modeSync) || !s.Switches.on(modeCursorShown) }

// retire takes a row that leaves the main buffer.
func (s *Screen) retire(r *row, continues, toHistory bool) {
	text := &s.scratch
	if toHistory {
		text = s.History.next(s.Cols)
	}
	text.read(r, s.Cols, continues)
	s.keepRow(r, text, false)
}

// keepRow adds a row to the transcript. In a frame, spinners and lines that it has already are left out.
func (s *Screen) keepRow(r *row, text *styledText, frame bool) {
	if r.Read {
		return
	}
	r.Read = true
	t := &s.Text
	if r.Stamp != (stamp{}) {
		t.Stamp = r.Stamp
	} else if t.Stamp == (stamp{}) {
		t.Stamp = s.Now
	}
	t.Bytes = append(t.Bytes, text.Text...)
	if text.Continues && len(t.Bytes)-t.Start < maxLineBytes {
		return
	}
	frame = frame || t.Redrawn && t.Stamp.At >= t.Redraw && t.Stamp.At-t.Redraw < redrawWindow
	if frame || s.painting() {
		line := t.open()
		hash := textHash(line)
		if frame && pick(len(line) == 0, t.Blank, t.Seen.has(hash) || isSpinner(string(line))) {
			t.Bytes, t.Blank = t.Bytes[:t.Start], true
			return
		}
		t.Seen.add(hash)
	}
	t.endLine()
}

// keepRows adds the first n rows of the main buffer to the transcript, leaving no line open.
func (s *Screen) keepRows(n int, frame bool) {
	for y, r := range s.Main.Rows[:n] {
		s.scratch.read(r, s.Cols, y+1 < n && s.Main.continues(y))
		s.keepRow(r, &s.scratch, frame)
	}
	if len(s.Text.Bytes) > s.Text.Start {
		s.Text.endLine()
	}
}

// keepBeforeClear saves the text that clearing the screen is about to wipe.
func (s *Screen) keepBeforeClear() {
	if s.Switches.alt() {
		s.readPage()
		return
	}
	t, painting := &s.Text, s.painting()
	// The first clear may wipe plain output; only a later one wipes a frame for certain.
	s.keepRows(s.Main.used(), painting && t.Redrawn)
	t.Redraw, t.Redrawn = s.Now.At, painting
}

// keepAll adds all that both buffers show to the transcript.
func (s *Screen) keepAll() {
	n := s.Main.used()
	if s.Switches.alt() {
		s.closePages()
	} else {
		n = max(n, s.Cursor.Y)
	}
	s.keepRows(n, false)
}
