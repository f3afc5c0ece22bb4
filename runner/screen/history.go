package screen

import "unicode/utf8"

// historyCells bounds the scrollback of a very wide screen, and historyRows that of any other.
const (
	historyRows  = 1000
	historyCells = 200 * historyRows
)

// history is a ring of the rows that last scrolled off the main buffer.
type history struct {
	Rows   []styledText
	Oldest int
}

// next returns the place for a new row, reusing the memory of the oldest.
func (h *history) next(cols int) *styledText {
	if h.Oldest == 0 && len(h.Rows) < historyRows && len(h.Rows)*cols < historyCells {
		h.Rows = append(h.Rows, styledText{})
		return &h.Rows[len(h.Rows)-1]
	}
	t := &h.Rows[h.Oldest]
	if h.Oldest++; h.Oldest == len(h.Rows) {
		h.Oldest = 0
	}
	return t
}

// styledText is a row as text, which takes far less memory than cells.
type styledText struct {
	Text []byte
	// Styles holds pairs: an offset in Text, and the style from there on.
	Styles    []uint64
	Continues bool
}

// read sets t to the row's text, with tabs as tabs.
func (t *styledText) read(r *row, cols int, continues bool) {
	n := r.length(continues)
	t.Text, t.Styles, t.Continues = t.Text[:0], t.Styles[:0], continues
	if r.EdgeTabs == [2]uint8{} {
		t.add(r, 0, n)
		return
	}
	edge := min(n, cols-1)
	t.add(r, 0, edge)
	t.addTabs(r.EdgeTabs[0])
	t.add(r, edge, n)
	t.addTabs(r.EdgeTabs[1])
}

func (t *styledText) addTabs(n uint8) {
	for range n {
		t.Text = append(t.Text, '\t')
	}
}

func (t *styledText) add(r *row, from, to int) {
	var pen style
	if n := len(t.Styles); n > 0 {
		pen = style(t.Styles[n-1])
	}
	text, cells := t.Text, r.Cells[:to]
	for x := from; x < len(cells); x++ {
		c := cells[x]
		if c.Style != pen {
			pen = c.Style
			t.Styles = append(t.Styles, uint64(len(text)), uint64(pen))
		}
		if c.Glyph-' ' < utf8.RuneSelf-' ' {
			text = append(text, byte(c.Glyph))
		} else if span := r.tabSpan(x); span > 0 {
			text = append(text, '\t')
			x += span - 1
		} else {
			text = c.Glyph.appendTo(text)
		}
	}
	t.Text = text
}
