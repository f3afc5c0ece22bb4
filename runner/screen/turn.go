package screen

import (
	"slices"
	"time"
)

const (
	// readable is how long a line must stand to be kept when something else takes its place.
	readable = int64(300 * time.Millisecond / time.Microsecond)
	// minPage is the least number of lines that can be a page turned, as opposed to a few lines rewritten.
	minPage = 3
)

// anchor pairs a line of the old page with the same line on the new one, by index.
type anchor struct{ old, new int }

// gap is what changed between two anchors.
type gap struct {
	gone, fresh []pageLine
	// scrolled says that the lines went out of view as text does, and swept that most of the page went.
	scrolled, swept bool
}

// turn replaces the visible lines by those of a new page.
func (g *pages) turn(page []pageLine, now int64, seen *seen) {
	old, lines := g.Lines, make([]pageLine, 0, len(g.Lines)+len(page))
	shown, from, movedBefore, afterFinal := countVisible(old), anchor{}, 0, true
	for _, a := range append(align(old, page), anchor{len(old), len(page)}) {
		between, moved := gap{gone: old[from.old:a.old], fresh: page[from.new:a.new]}, 0
		if a.old < len(old) {
			moved = page[a.new].Y - old[a.old].Y
		}
		vanished := countVisible(between.gone)
		between.swept = vanished >= minPage && 2*vanished > shown
		between.scrolled = movedBefore == 0 && moved < 0 || between.swept && from.old == 0
		for _, l := range between.gone {
			if l.Fate == visible {
				l.Fate = between.judge(&l, now, g.CursorY)
			}
			if l.Fate == scrolled || l.Fate == replaced && !movedTo(l, page) {
				lines = insertVanished(lines, l)
			}
		}
		for _, l := range between.fresh {
			// Known text that goes on from the top, or from known text, has scrolled back into view.
			l.Final = afterFinal && seen.has(l.Hash)
			lines, afterFinal = append(lines, l), l.Final
		}
		if a.old < len(old) {
			l := old[a.old]
			l.Y, l.Spaced = page[a.new].Y, pick(page[a.new].Y == 0, l.Spaced, page[a.new].Spaced)
			lines, afterFinal = append(lines, l), l.Final
		}
		from, movedBefore = anchor{a.old + 1, a.new + 1}, moved
	}
	g.Lines = lines
}

func countVisible(lines []pageLine) (n int) {
	for i := range lines {
		n += pick(lines[i].Fate == visible, 1, 0)
	}
	return n
}

// insertVanished puts l ahead of the visible lines just above it that appeared after it did.
func insertVanished(lines []pageLine, l pageLine) []pageLine {
	i := len(lines)
	for i > 0 && lines[i-1].Fate == visible && lines[i-1].Stamp.At > l.Stamp.At {
		i--
	}
	return slices.Insert(lines, i, l)
}

// judge returns the fate of a line that is no longer on screen.
func (g *gap) judge(l *pageLine, now int64, cursorY int) fate {
	switch {
	case l.Final:
		return forgotten
	case g.scrolled:
		return scrolled
	}
	for i := range g.fresh {
		if f := &g.fresh[i]; !g.swept && !l.Protected && sameWords(l.Text, f.Text) {
			f.Ticks = l.Ticks + 1
			return forgotten
		} else if grewInto(l.Text, f.Text) {
			return forgotten
		}
	}
	stood := l.Ticks < 2 && now-l.Stamp.At >= readable
	above := l.Y < cursorY // from the cursor down lie the input box and the status bar
	return pick(l.Protected || stood && above || g.swept && (stood || above), replaced, forgotten)
}

func movedTo(l pageLine, page []pageLine) bool {
	return slices.ContainsFunc(page, func(p pageLine) bool { return p.Hash == l.Hash })
}

// align finds the common subsequence of the visible old lines and the page that holds the most text.
func align(old, page []pageLine) []anchor {
	same := func(i, j int) bool { return old[i].Hash == page[j].Hash && old[i].Fate == visible }
	var anchors []anchor
	start := 0
	for ; start < len(old) && start < len(page) && same(start, start) && old[start].Y == page[start].Y; start++ {
		anchors = append(anchors, anchor{start, start})
	}
	width := len(page) - start + 1
	best := make([]int32, (len(old)-start+1)*width)
	at := func(i, j int) int { return (i-start)*width + j - start }
	for i := len(old) - 1; i >= start; i-- {
		for j := len(page) - 1; j >= start; j-- {
			if k := at(i, j); same(i, j) {
				best[k] = best[k+width+1] + int32(len(page[j].Text))
			} else {
				best[k] = max(best[k+width], best[k+1])
			}
		}
	}
	for i, j := start, start; i < len(old) && j < len(page); {
		switch k := at(i, j); {
		case same(i, j):
			anchors = append(anchors, anchor{i, j})
			i, j = i+1, j+1
		case best[k+width] >= best[k+1]:
			i++
		default:
			j++
		}
	}
	return anchors
}
