package screen

import (
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// lineDrawing is the DEC special graphics set, which replaces the characters from '`' to '~'.
var lineDrawing = [...]rune{
	'◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺',
	'⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

// printASCII prints the printable ASCII at the start of p, as far as the row has room, and returns how much.
func (s *Screen) printASCII(p []byte) int {
	c := &s.Cursor
	if graphics := c.Graphics[c.Shift&1]; graphics || s.Switches.Insert || c.X == s.Cols {
		r := rune(p[0])
		if graphics && r >= '`' {
			r = lineDrawing[r-'`']
		}
		s.put(glyph(r), 1)
		return 1
	}
	p = p[:min(len(p), s.Cols-c.X)]
	for i, b := range p {
		if b-' ' >= ansi.DEL-' ' {
			p = p[:i]
			break
		}
	}
	cells, pen := s.edit(c.Y).overwrite(c.X, c.X+len(p))[:len(p)], c.Pen
	for i, b := range p {
		cells[i] = cell{glyph(b), pen}
	}
	c.X += len(p)
	return len(p)
}

// printUnicode prints the characters beyond ASCII at the start of p, and returns the bytes used.
func (s *Screen) printUnicode(p []byte) (used int) {
	const firstPrintable = 0xa0 // after the C1 controls
	for {
		r, n := s.lexer.character(p[used:])
		if r >= firstPrintable {
			if width := runeWidth(r); width > 0 {
				s.put(glyph(r), width)
			} else if x := s.previous(); x >= 0 {
				c := &s.edit(s.Cursor.Y).Cells[x]
				c.Glyph = c.Glyph.withMark(r)
			}
		}
		if used += n; used == len(p) || p[used] < utf8.RuneSelf {
			return used
		}
	}
}

// previous returns the column of the character just before the cursor, or -1 if there is none.
func (s *Screen) previous() int {
	r, x := s.buffer().Rows[s.Cursor.Y], s.Cursor.X-1
	if x > 0 && r.at(x).Glyph == wideTail {
		x--
	}
	if x < 0 || r.at(x).Glyph.blank() {
		return -1
	}
	return x
}

func (s *Screen) put(g glyph, width int) {
	c := &s.Cursor
	if c.X+width > s.Cols {
		if s.Switches.on(modeAutoWrap) {
			if r := s.buffer().Rows[c.Y]; c.X < len(r.Cells) {
				r.erase(c.X, s.Cols, c.Pen.fill())
			}
			s.index(true).Wrapped = true
			c.X = 0
		} else if c.X = s.Cols - 1; width == 2 {
			return
		}
	}
	r := s.edit(c.Y)
	if s.Switches.Insert {
		r.insert(c.X, width, s.Cols, 0)
	}
	cells := r.overwrite(c.X, c.X+width)
	cells[0] = cell{g, c.Pen}
	if width == 2 {
		cells[1] = cell{wideTail, c.Pen}
	}
	c.X += width
}

// repeat prints the previous character again, at most as often as the widest row could need.
func (s *Screen) repeat(n int) {
	x := s.previous()
	if x < 0 {
		return
	}
	g := s.buffer().Rows[s.Cursor.Y].Cells[x].Glyph
	for range min(n, maxCols) {
		s.put(g, runeWidth(rune(g&runeMask)))
	}
}
