package proposal

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// anchor is a line that each side has exactly once, by its offsets there.
type anchor struct{ old, now, length int }

// lineEdits turns before into after. udiff calls all the rest changed once it has met a hundred
// differences, so it gets only the stretches between anchors.
func lineEdits(before, after string) (edits []udiff.Edit) {
	var old, now int
	for _, a := range append(anchors(before, after), anchor{old: len(before), now: len(after)}) {
		if from, to := before[old:a.old], after[now:a.now]; from != to {
			for _, edit := range udiff.Lines(from, to) {
				edits = append(edits, udiff.Edit{Start: old + edit.Start, End: old + edit.End, New: edit.New})
			}
		}
		old, now = a.old+a.length, a.now+a.length
	}
	return edits
}

// anchors gives the longest series of them that has the same order on both sides.
func anchors(before, after string) (series []anchor) {
	type link struct {
		anchor
		previous *link
	}
	inBefore, inAfter := soleOffsets(before), soleOffsets(after)
	var ends []*link // for each length, the series of it that ends earliest
	for line := range strings.Lines(after) {
		old, found := inBefore[line]
		if !found || old < 0 || inAfter[line] < 0 {
			continue
		}
		next := &link{anchor: anchor{old, inAfter[line], len(line)}}
		at, _ := slices.BinarySearchFunc(ends, old, func(end *link, old int) int { return end.old - old })
		if at > 0 {
			next.previous = ends[at-1]
		}
		ends = slices.Replace(ends, at, min(at+1, len(ends)), next)
	}
	if len(ends) == 0 {
		return nil
	}
	for l := ends[len(ends)-1]; l != nil; l = l.previous {
		series = append(series, l.anchor)
	}
	slices.Reverse(series)
	return series
}

// soleOffsets gives where each line starts, or -1 for one that is repeated.
func soleOffsets(text string) map[string]int {
	offsets, at := map[string]int{}, 0
	for line := range strings.Lines(text) {
		if _, repeated := offsets[line]; repeated {
			offsets[line] = -1
		} else {
			offsets[line] = at
		}
		at += len(line)
	}
	return offsets
}
