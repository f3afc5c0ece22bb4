package screen

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"
)

// Paint returns the bytes that bring a freshly reset terminal of this size to this state, recent
// scrollback included, ready for the output that follows. They ask no query and set no clipboard.
func (s *Screen) Paint() []byte {
	p := painter{cols: s.Cols}
	p.history(&s.History)
	p.buffer(&s.Main)
	p.out = s.Switches.MainKeys.appendSet(p.out)
	if s.Switches.alt() {
		p.printf("\x1b[?%dh", s.Switches.AltMode)
		p.dress(cursor{})
		p.printf("\x1b[r\x1b[2J\x1b[H")
		p.buffer(&s.Alt)
		p.out = s.Switches.AltKeys.appendSet(p.out)
	}
	p.dress(cursor{})
	p.tabs(s.Tabs)
	if s.Switches.on(modeOrigin) {
		p.printf("\x1b[?6h")
	}
	p.cursor(s.Cursor, s.buffer().Rows[s.Cursor.Y], s.origin())
	// A frame held back would hide the paint, and turning size reports on makes a terminal send one.
	p.out = s.Switches.appendChanges(p.out, modeOrigin|modeSync|modeSizeReports, false)
	if s.Title != "" {
		p.out = append(p.out, ansi.SetWindowTitle(s.Title)...)
	}
	if held := s.lexer.held; bytes.HasPrefix(held, []byte("\x1b]52;")) {
		return append(p.out, "\x1b]9999;"...) // an unknown command swallows the rest
	}
	return append(p.out, s.lexer.held...)
}

type painter struct {
	out  []byte
	cols int
	// sent holds the pen and character sets that the terminal has now.
	sent cursor
}

func (p *painter) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }
func (p *painter) moveTo(x, y int)                   { p.printf("\x1b[%d;%dH", y+1, x+1) }

func (p *painter) pen(s style) {
	if s != p.sent.Pen {
		p.out, p.sent.Pen = s.appendTo(p.out), s
	}
}

// dress selects the pen and character sets of c.
func (p *painter) dress(c cursor) {
	p.pen(c.Pen)
	for i, graphics := range c.Graphics {
		if graphics != p.sent.Graphics[i] {
			p.printf("\x1b%c%c", '('+i, pick(graphics, '0', 'B'))
		}
	}
	if c.Shift != p.sent.Shift {
		p.out = append(p.out, pick[byte](c.Shift == 1, ansi.SO, ansi.SI))
	}
	p.sent = c
}

func (p *painter) newline() {
	p.pen(0)
	p.out = append(p.out, "\r\n"...)
}

func (p *painter) history(h *history) {
	for i := range h.Rows {
		t, from := &h.Rows[(h.Oldest+i)%len(h.Rows)], uint64(0)
		p.pen(0)
		for pair := range slices.Chunk(t.Styles, 2) {
			p.out, from = append(p.out, t.Text[from:pair[0]]...), pair[0]
			p.pen(style(pair[1]))
		}
		p.out = append(p.out, t.Text[from:]...)
		if !t.Continues || i == len(h.Rows)-1 {
			p.newline()
		}
	}
}

// buffer prints the rows in turn, letting wrapped ones wrap so that the terminal can join them too.
// It ends with the saved cursor in place and saved.
func (p *painter) buffer(b *buffer) {
	for y, r := range b.Rows {
		n, wrapped := len(r.Cells), y > 0 && r.Wrapped
		switch {
		case b.continues(y):
			n = p.cols
		case wrapped:
			n = max(n, 1)
		}
		if y > 0 && !wrapped {
			p.newline()
		}
		p.cells(r, 0, n)
		if wrapped && n < p.cols && r.at(0).Style.fill() != 0 {
			p.pen(0)
			p.printf("\x1b[K") // a wrap that scrolls fills the new row with the pen's background
		}
	}
	if b.Top > 0 || b.Bottom < len(b.Rows)-1 {
		p.printf("\x1b[%d;%dr", b.Top+1, b.Bottom+1)
	}
	p.moveTo(b.Saved.X, b.Saved.Y)
	p.dress(b.Saved)
	p.printf("\x1b7")
}

func (p *painter) cells(r *row, from, to int) {
	for x := from; x < to; x++ {
		c := r.at(x)
		p.pen(c.Style)
		p.out = c.Glyph.appendTo(p.out)
	}
}

func (p *painter) tabs(stops []bool) {
	if slices.Equal(stops, fitTabs(nil, p.cols)) {
		return
	}
	p.printf("\x1b[3g")
	for x, stop := range stops {
		if stop {
			p.printf("\x1b[%dG\x1bH", x+1)
		}
	}
}

func (p *painter) cursor(c cursor, r *row, origin int) {
	x := c.X
	if x == p.cols { // only printing the last character again brings a pending wrap back
		x -= pick(r.at(x-1).Glyph == wideTail, 2, 1)
	}
	p.moveTo(x, c.Y-origin)
	p.cells(r, x, c.X)
	p.dress(c)
}
