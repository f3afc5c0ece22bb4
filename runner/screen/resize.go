package screen

import (
	"slices"
	"time"
)

// Resize changes the size, clamped as in Options. The main buffer is wrapped anew, and rows that no longer
// fit scroll off. Unlike xterm.js, a taller screen does not pull rows back from the scrollback.
func (s *Screen) Resize(event int64, at time.Time, cols, rows int) {
	s.begin(event, at)
	if cols, rows = clampSize(cols, rows); cols == s.Cols && rows == s.Rows {
		return
	}
	if s.Switches.alt() {
		s.readPage()
		if cols < s.Cols || rows < s.Rows {
			s.Pages.protect()
		}
		s.resizeMain(cols, rows, &s.Main.Saved)
		dropped := max(s.Cursor.Y+1-rows, 0)
		s.Alt.Rows = slices.Delete(s.Alt.Rows, 0, dropped)
		s.Cursor.X, s.Cursor.Y = min(s.Cursor.X, cols-1), s.Cursor.Y-dropped
	} else {
		s.resizeMain(cols, rows, &s.Cursor)
	}
	s.Alt.fit(rows)
	for _, r := range s.Alt.Rows {
		r.truncate(cols)
	}
	for _, c := range []*cursor{&s.Main.Saved, &s.Alt.Saved} {
		c.X, c.Y = min(c.X, cols-1), min(c.Y, rows-1)
	}
	s.Rows, s.Tabs = rows, fitTabs(s.Tabs, cols)
}

// resizeMain keeps c on its character, and as much of the text above it on screen as fits.
func (s *Screen) resizeMain(cols, rows int, c *cursor) {
	b := &s.Main
	b.Rows = b.Rows[:max(b.used(), c.Y+1)]
	if cols != s.Cols {
		b.Rows = rewrap(b, cols, c)
		s.Cols = cols
	}
	extra := max(len(b.Rows)-rows, 0)
	for y, r := range b.Rows[:extra] {
		s.retire(r, b.continues(y), true)
	}
	b.Rows = slices.Clone(b.Rows[extra:])
	b.fit(rows)
	c.Y = max(c.Y-extra, 0)
}

// used returns the number of rows up to the last that shows a character.
func (b *buffer) used() int {
	n := len(b.Rows)
	for n > 0 && b.Rows[n-1].used() == 0 {
		n--
	}
	return n
}

// rewrap returns the buffer's rows at another width, and moves c with its character.
func rewrap(b *buffer, cols int, c *cursor) []*row {
	var rows []*row
	var last *row
	from := *c
	for y, r := range b.Rows {
		if y == 0 || !r.Wrapped {
			last = &row{Wrapped: r.Wrapped, Read: r.Read}
			rows = append(rows, last)
		}
		n := r.length(b.continues(y))
		if y == from.Y {
			n = max(n, from.X)
		}
		for x := 0; ; x++ {
			last.Stamp, last.Read = last.Stamp.latest(r.Stamp), last.Read && r.Read
			if width := pick(r.at(x+1).Glyph == wideTail, 2, 1); x < n && len(last.Cells)+width > cols {
				last = &row{Wrapped: true, Read: r.Read, Stamp: r.Stamp}
				rows = append(rows, last)
			}
			if y == from.Y && x == from.X {
				c.X, c.Y = len(last.Cells), len(rows)-1
			}
			if x == n {
				break
			}
			last.Cells = append(last.Cells, r.at(x))
		}
	}
	return rows
}

func (a stamp) latest(b stamp) stamp { return pick(a.Event > b.Event, a, b) }
