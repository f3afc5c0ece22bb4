package screen

import "slices"

// buffer is the main or the alternate grid. As in xterm.js, each has its own region and saved cursor.
type buffer struct {
	Rows        []*row
	Top, Bottom int // the scroll region, inclusive
	Saved       cursor
}

func newBuffer(rows int) buffer {
	b := buffer{}
	b.fit(rows)
	return b
}

// fit adds or drops rows at the bottom, and resets the scroll region.
func (b *buffer) fit(rows int) {
	for len(b.Rows) < rows {
		b.Rows = append(b.Rows, &row{})
	}
	clear(b.Rows[rows:])
	b.Rows, b.Top, b.Bottom = b.Rows[:rows], 0, rows-1
}

// continues reports whether the text of row y goes on in the next row.
func (b *buffer) continues(y int) bool { return y+1 < len(b.Rows) && b.Rows[y+1].Wrapped }

// edit returns row y, noting that the current event changes it.
func (s *Screen) edit(y int) *row {
	r := s.buffer().Rows[y]
	r.Stamp, r.Read = s.Now, false
	return r
}

// index moves the cursor down, scrolling at the bottom of the region. Wrapping says that text runs on.
// It returns the cursor's new row.
func (s *Screen) index(wrapping bool) *row {
	b := s.buffer()
	if s.Cursor.Y == b.Bottom {
		s.scrollOff(b, wrapping)
	} else if s.Cursor.Y < s.Rows-1 {
		s.Cursor.Y++
	}
	return b.Rows[s.Cursor.Y]
}

// scrollOff scrolls the region up by one row, which goes to the transcript.
func (s *Screen) scrollOff(b *buffer, wrapping bool) {
	rows := b.Rows[b.Top : b.Bottom+1]
	r := rows[0]
	if len(rows) > 1 {
		wrapping = rows[1].Wrapped
	}
	if b == &s.Main {
		s.retire(r, wrapping, b.Top == 0)
	} else if !r.Read && r.used() > 0 {
		s.readPage()
	}
	copy(rows, rows[1:])
	rows[len(rows)-1] = r
	r.reset(s.Cols, s.Cursor.Pen.fill())
}

// shiftRows moves the rows from y to the bottom of the region down by n, or up if n is negative.
func (s *Screen) shiftRows(y, n int, fill style) {
	b := s.buffer()
	if y < b.Top || y > b.Bottom {
		return
	}
	rows := b.Rows[y : b.Bottom+1]
	n = clamp(n, -len(rows), len(rows))
	pivot, lost := -n, rows[:max(-n, 0)]
	if n > 0 {
		pivot = len(rows) - n
		lost = rows[pivot:]
	}
	s.resetRows(lost, fill)
	slices.Reverse(rows[:pivot])
	slices.Reverse(rows[pivot:])
	slices.Reverse(rows)
}

func (s *Screen) resetRows(rows []*row, fill style) {
	for _, r := range rows {
		r.reset(s.Cols, fill)
	}
}

func (s *Screen) eraseLine(mode int) {
	if mode > 2 {
		return
	}
	from, to := 0, s.Cols
	switch mode {
	case 0:
		from = s.Cursor.X
	case 1:
		to = min(s.Cursor.X+1, s.Cols)
	}
	r := s.buffer().Rows[s.Cursor.Y]
	if from < len(r.Cells) {
		s.edit(s.Cursor.Y)
	}
	if from < to {
		r.erase(from, to, s.Cursor.Pen.fill())
	}
	if from == 0 && mode != 1 {
		r.Wrapped = false
	}
}

func (s *Screen) eraseDisplay(mode int) {
	rows, y, fill := s.buffer().Rows, s.Cursor.Y, s.Cursor.Pen.fill()
	if mode == 2 || mode == 0 && y == 0 && s.Cursor.X == 0 && !s.Climbed {
		s.keepBeforeClear()
	}
	switch mode {
	case 0:
		s.eraseLine(0)
		s.resetRows(rows[y+1:], fill)
	case 1:
		s.eraseLine(1)
		rows[y].Wrapped = false
		s.resetRows(rows[:y], fill)
	case 2:
		s.resetRows(rows, fill)
	case 3:
		s.History = history{}
	}
}

func (s *Screen) setRegion(top, bottom int) {
	if bottom == 0 || bottom > s.Rows {
		bottom = s.Rows
	}
	if b := s.buffer(); top < bottom {
		b.Top, b.Bottom = top-1, bottom-1
		s.position(0, 0)
	}
}

// enterAlt and leaveAlt run just before the switch itself flips.
func (s *Screen) enterAlt() {
	s.keepRows(s.Cursor.Y, false)
	s.resetRows(s.Alt.Rows, s.Cursor.Pen.fill())
}

func (s *Screen) leaveAlt() {
	s.closePages()
	s.Alt = newBuffer(s.Rows)
}
