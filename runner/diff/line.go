package diff

import (
	"slices"
	"strings"
)

// Line is a line as it is shown.
type Line struct {
	Op       Op
	Old, New int // its number on each side that has it
	Row      int // side by side, its row within the block, from 1
	Spans    []Span
	Clipped  int  // bytes left out at its end
	CRLF     bool // it ends so, and that may be what changed
	Unended  bool // no newline follows it
}

// Span is a piece of a line that has one look.
type Span struct {
	Text    string
	Class   Class
	Changed bool // it is among the words that differ from the line's counterpart
}

// lines lays out rows that are all kept, or all changed.
func (f *File) lines(rows []row) []Line {
	lines := make([]Line, len(rows))
	contents := make([]string, len(rows))
	for i, r := range rows {
		content, ending := f.content(r)
		contents[i] = cut(content, maxLineBytes)
		lines[i] = Line{
			Op: r.op, Row: i + 1, Clipped: len(content) - len(contents[i]),
			CRLF: ending == "\r\n" && r.op != Kept && !f.allCRLF(), Unended: ending == "",
		}
		if r.op != Added {
			lines[i].Old = int(r.old) + 1
		}
		if r.op != Removed {
			lines[i].New = int(r.new) + 1
		}
	}
	changed := make([][]bool, len(rows))
	sides := []Range{{0, len(rows)}}
	if firstAdded := slices.IndexFunc(rows, func(r row) bool { return r.op == Added }); firstAdded > 0 {
		pair(lines, contents, changed, firstAdded)
		sides = []Range{{0, firstAdded}, {firstAdded, len(rows)}}
	}
	for _, side := range sides {
		t, first := f.side(rows[side.From])
		starts := t.starts[first:]
		classes := t.syntax.classes(int(starts[0]), int(starts[side.Len()]))
		for i := side.From; i < side.To; i++ {
			lines[i].Spans = spans(contents[i], classes[min(len(classes), int(starts[i-side.From]-starts[0])):], changed[i])
		}
	}
	return lines
}

// spans cuts a line wherever its look changes. Classes and changed have an entry for each byte, or are empty.
func spans(content string, classes []Class, changed []bool) (all []Span) {
	var current Span
	var text strings.Builder
	flush := func() {
		if current.Text = text.String(); current.Text != "" {
			all = append(all, current)
		}
		text.Reset()
	}
	for at := 0; at < len(content); {
		r, size := decode(content[at:])
		look := Span{Changed: changed != nil && changed[at]}
		if unseen(r) {
			look.Class = Unseen
		} else if len(classes) > 0 {
			look.Class = classes[at]
		}
		if look.Class != current.Class || look.Changed != current.Changed {
			flush()
			current = look
		}
		if look.Class == Unseen {
			text.WriteString("<" + codePoint(r) + ">")
		} else {
			text.WriteRune(r)
		}
		at += size
	}
	flush()
	return all
}
