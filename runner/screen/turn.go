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

// turn replaces the visible lines by those of a new page.
func (g *pages) turn(page []pageLine, now int64, seen *seen) {
	shown := 0
	for i := range g.Lines {
		shown += pick(g.Lines[i].Fate == visible, 1, 0)
	}
	old, lines := g.Lines, make([]pageLine, 0, len(g.Lines)+len(page))
	from, movedBefore, afterFinal := anchor{}, 0, true
	for _, a := range append(align(old, page), anchor{len(old), len(page)}) {
		gone, fresh, moved := old[from.old:a.old], page[from.new:a.new], 0
		if a.old < len(old) {
			moved = page[a.new].Y - old[a.old].Y
		}
		vanished := 0
		for i := range gone {
			vanished += pick(gone[i].Fate == visible, 1, 0)
		}
		scrolling := movedBefore == 0 && moved < 0 || vanished >= minPage && 2*vanished > shown
		for _, l := range gone {
			if l.Fate == visible {
				l.Fate = g.fate(&l, fresh, scrolling, now)
			}
			if l.Fate == scrolled || l.Fate == replaced && !movedTo(l, page) {
				lines = append(lines, l)
			}
		}
		for _, l := range fresh {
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

// fate judges a line that is no longer on screen, given the fresh lines in its place.
// It returns visible for one that leaves no trace.
func (g *pages) fate(l *pageLine, fresh []pageLine, scrolling bool, now int64) fate {
	switch {
	case l.Final:
		return visible
	case scrolling:
		return scrolled
	}
	for i := range fresh {
		if f := &fresh[i]; sameWords(l.Text, f.Text) && !l.Protected {
			f.Ticks = l.Ticks + 1
			return visible
		} else if grewInto(l.Text, f.Text) {
			return visible
		}
	}
	// From the cursor down lie the input box and the status bar.
	if l.Protected || l.Y < g.CursorY && l.Ticks < 2 && now-l.Stamp.At >= readable {
		return replaced
	}
	return visible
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
