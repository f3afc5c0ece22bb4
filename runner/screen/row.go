package screen

import (
	"slices"
	"unicode/utf8"
)

// glyph packs a character and up to two combining marks, so that cells hold no pointers.
type glyph uint64

const (
	runeBits = 21
	runeMask = 1<<runeBits - 1

	empty    glyph = 0
	wideTail glyph = 1 // the right half of a wide character
	// A tab is kept in the first empty cell that it passed, with its span in place of a mark.
	tab glyph = '\t'
)

func tabOver(span int) glyph { return tab | glyph(span)<<runeBits }

func (g glyph) blank() bool { return g == empty || g&runeMask == tab }

func (g glyph) withMark(mark rune) glyph {
	switch {
	case g>>runeBits == 0:
		return g | glyph(mark)<<runeBits
	case g>>(2*runeBits) == 0:
		return g | glyph(mark)<<(2*runeBits)
	}
	return g
}

// appendTo appends what the cell shows.
func (g glyph) appendTo(b []byte) []byte {
	if g.blank() {
		return append(b, ' ')
	}
	for ; g > wideTail; g >>= runeBits {
		b = utf8.AppendRune(b, rune(g&runeMask))
	}
	return b
}

type cell struct {
	Glyph glyph
	Style style
}

// row holds cells only as far as it has been written; the rest are empty and unstyled.
type row struct {
	Cells []cell
	// Wrapped says that the row continues the one above.
	Wrapped bool
	// Read says that the transcript has the row as it stands.
	Read  bool
	Stamp stamp
	// EdgeTabs counts tabs that had no room to move: before the last column, and after it.
	EdgeTabs [2]uint8
}

func (r *row) at(x int) cell {
	if x < len(r.Cells) {
		return r.Cells[x]
	}
	return cell{}
}

func (r *row) extend(n int) {
	if n > len(r.Cells) {
		r.Cells = append(r.Cells, make([]cell, n-len(r.Cells))...)
	}
}

// split blanks a wide character that lies across the boundary before column x.
func (r *row) split(x int) {
	if x > 0 && x < len(r.Cells) && r.Cells[x].Glyph == wideTail {
		r.Cells[x-1].Glyph, r.Cells[x].Glyph = empty, empty
	}
}

// overwrite returns the cells from..to, all of which the caller must set.
func (r *row) overwrite(from, to int) []cell {
	if from < len(r.Cells) {
		r.split(from)
		r.split(to)
	} else {
		r.extend(from)
	}
	if to > len(r.Cells) {
		r.Cells = slices.Grow(r.Cells, to-len(r.Cells))[:to]
	}
	return r.Cells[from:to]
}

func (r *row) erase(from, to int, fill style) {
	if fill == 0 && to >= len(r.Cells) {
		r.truncate(from)
		return
	}
	cells := r.overwrite(from, to)
	for i := range cells {
		cells[i] = cell{Style: fill}
	}
}

func (r *row) truncate(n int) {
	r.split(n)
	r.Cells, r.EdgeTabs = r.Cells[:min(n, len(r.Cells))], [2]uint8{}
}

func (r *row) reset(cols int, fill style) {
	*r = row{Cells: r.Cells[:0]}
	if fill != 0 {
		r.erase(0, cols, fill)
	}
}

func (r *row) insert(x, n, cols int, fill style) {
	n = min(n, cols-x)
	r.split(x)
	r.truncate(cols - n)
	r.extend(x)
	r.extend(len(r.Cells) + n)
	copy(r.Cells[x+n:], r.Cells[x:])
	clear(r.Cells[x : x+n])
	r.erase(x, x+n, fill)
}

func (r *row) remove(x, n, cols int, fill style) {
	n = min(n, cols-x)
	r.split(x)
	r.split(x + n)
	if x < len(r.Cells) {
		r.Cells = slices.Delete(r.Cells, x, min(x+n, len(r.Cells)))
	}
	r.erase(cols-n, cols, fill)
}

// used returns the number of cells up to the last that shows a character.
func (r *row) used() int {
	n := len(r.Cells)
	for n > 0 && (r.Cells[n-1].Glyph.blank() || r.Cells[n-1].Glyph == ' ') {
		n--
	}
	return n
}

// length returns the number of cells that are text. A row that continues keeps its trailing spaces.
func (r *row) length(continues bool) int {
	if !continues {
		return r.used()
	}
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].Glyph == empty {
		n--
	}
	return n
}

// emptyBetween reports whether nothing was written in the cells from..to.
func (r *row) emptyBetween(from, to int) bool {
	for x := from; x < min(to, len(r.Cells)); x++ {
		if r.Cells[x].Glyph != empty {
			return false
		}
	}
	return true
}

// tabSpan returns the number of cells that a tab at column x covers, or 0 if no whole tab is there.
func (r *row) tabSpan(x int) int {
	g := r.at(x).Glyph
	if span := int(g >> runeBits); g&runeMask == tab && r.emptyBetween(x+1, x+span) {
		return span
	}
	return 0
}
