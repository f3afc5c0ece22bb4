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
		b.Rows = rewrap(b, s.Cols, cols, c)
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
func rewrap(b *buffer, oldCols, cols int, c *cursor) []*row {
	w, from := wrapper{cols: cols}, *c
	for y, r := range b.Rows {
		w.begin(r)
		n := r.length(b.continues(y))
		if y == from.Y {
			n = max(n, from.X)
		}
		if r.EdgeTabs[0] > 0 {
			n = max(n, oldCols-1)
		}
		for x := 0; x <= n; {
			if x >= oldCols-1 {
				for range r.EdgeTabs[x-(oldCols-1)] {
					w.add(r, []cell{{Glyph: tab}})
				}
			}
			cells := r.unit(x)
			if x == n {
				cells = nil
			}
			placed := w.add(r, cells)
			if y == from.Y && from.X >= x {
				c.X, c.Y = min(placed+from.X-x, cols), len(w.rows)-1
			}
			x += max(len(cells), 1)
		}
	}
	return w.rows
}

// unit returns the cells from column x that belong together: a character, or a tab with its span.
func (r *row) unit(x int) []cell {
	c := r.at(x)
	switch span := r.tabSpan(x); {
	case span > 0:
		return append([]cell{c}, make([]cell, span-1)...)
	case c.Glyph.blank():
		return []cell{{' ', c.Style}} // an empty cell would be trimmed from the end of a row
	case r.at(x+1).Glyph == wideTail:
		return r.Cells[x : x+2]
	}
	return r.Cells[x : x+1]
}

// wrapper lays cells out in new rows.
type wrapper struct {
	cols int
	rows []*row
}

func (w *wrapper) begin(source *row) {
	if len(w.rows) == 0 || !source.Wrapped {
		w.rows = append(w.rows, &row{Wrapped: source.Wrapped, Read: source.Read})
	}
}

// add places one unit of the source row, and returns its column. A tab shrinks to the room that is left.
func (w *wrapper) add(source *row, cells []cell) int {
	isTab := len(cells) > 0 && cells[0].Glyph.blank()
	last := w.rows[len(w.rows)-1]
	if len(last.Cells)+pick(isTab, 1, len(cells)) > w.cols {
		last = &row{Wrapped: true, Read: source.Read}
		w.rows = append(w.rows, last)
	}
	x := len(last.Cells)
	if isTab {
		cells = cells[:min(len(cells), w.cols-x)]
		cells[0].Glyph = tabOver(len(cells))
	}
	last.Cells = append(last.Cells, cells...)
	last.Stamp, last.Read = last.Stamp.latest(source.Stamp), last.Read && source.Read
	return x
}

func (a stamp) latest(b stamp) stamp { return pick(a.Event > b.Event, a, b) }
