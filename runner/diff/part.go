package diff

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// Context is the number of unchanged lines shown on each side of a change.
	Context = 3

	partLines    = 500
	partBytes    = 100_000
	maxLineBytes = 5000
	// A heading is sought this many lines above a change.
	headingReach = 500
)

// Range is the rows of a File from one index up to another.
type Range struct{ From, To int }

func (r Range) holds(i int) bool { return r.From <= i && i < r.To }

// Len is the number of rows.
func (r Range) Len() int { return r.To - r.From }

// Place is a line of one side, numbered from 1.
type Place struct {
	Old  bool
	Line int
}

// Request picks a part of a File.
type Request struct {
	Within Range   // a To of 0 is the file's end
	Reveal Range   // shown even if far from any change
	Pinned []Place // shown as if they had changed
}

// Block is a run of changed lines, a run of unchanged ones, or a gap where unchanged ones are folded away.
type Block struct {
	Lines []Line
	Gap   Gap
}

// Gap is unchanged lines that are not shown.
type Gap struct {
	Range
	Heading        string // the declaration that the lines after it lie under, by indentation
	AtStart, AtEnd bool
}

// Part is a bounded stretch of a diff.
type Part struct {
	Blocks []Block
	Rest   Range // what did not fit
	Left   int   // the changed lines in Rest
}

// Part lays out what a request asks for, or as much as fits.
func (f *File) Part(req Request) (part Part) {
	end := len(f.rows)
	if req.Within.To > 0 {
		end = min(end, req.Within.To)
	}
	shown := f.shown(req)
	lines, size := 0, 0
	fits := func() bool { return lines < partLines && size < partBytes }
	at := req.Within.From
	for at < end && fits() {
		from := at
		if !shown[from] {
			for at < end && !shown[at] {
				at++
			}
			part.Blocks = append(part.Blocks, Block{Gap: f.gap(Range{from, at})})
			continue
		}
		for ; at < end && fits() && shown[at] && (f.rows[at].op == Kept) == (f.rows[from].op == Kept); at++ {
			content, _ := f.content(f.rows[at])
			lines, size = lines+1, size+min(len(content), maxLineBytes)
		}
		part.Blocks = append(part.Blocks, Block{Lines: f.lines(f.rows[from:at])})
	}
	if at >= end {
		return part
	}
	if !slices.Contains(shown[at:end], true) || req.Reveal.holds(at) {
		part.Blocks = append(part.Blocks, Block{Gap: f.gap(Range{at, end})})
		return part
	}
	part.Rest = Range{at, end}
	for _, r := range f.rows[at:end] {
		if r.op != Kept {
			part.Left++
		}
	}
	return part
}

// shown says of each row whether it is to be shown.
func (f *File) shown(req Request) []bool {
	pinned := map[Place]bool{}
	for _, place := range req.Pinned {
		pinned[place] = true
	}
	shown := make([]bool, len(f.rows))
	for i, r := range f.rows {
		shown[i] = shown[i] || req.Reveal.holds(i)
		if r.op != Kept || pinned[Place{true, int(r.old) + 1}] || pinned[Place{false, int(r.new) + 1}] {
			for near := max(i-Context, 0); near <= min(i+Context, len(shown)-1); near++ {
				shown[near] = true
			}
		}
	}
	// A fold would take as much room as the one line that it hid.
	for i := range shown {
		shown[i] = shown[i] || (i == 0 || shown[i-1]) && (i+1 == len(shown) || shown[i+1])
	}
	return shown
}

func (f *File) gap(rows Range) Gap {
	gap := Gap{Range: rows, AtStart: rows.From == 0, AtEnd: rows.To == len(f.rows)}
	if gap.AtEnd {
		return gap
	}
	if next, _ := f.content(f.rows[rows.To]); startsDeclaration(next) {
		return gap
	}
	for i := rows.To - 1; i >= max(rows.To-headingReach, 0); i-- {
		line, _ := f.content(f.rows[i])
		if strings.HasPrefix(line, "}") {
			break
		}
		if f.rows[i].op != Removed && startsDeclaration(line) {
			gap.Heading = Visible(cut(line, 120))
			break
		}
	}
	return gap
}

func startsDeclaration(line string) bool {
	first, _ := decode(line)
	return unicode.IsLetter(first)
}

// side gives the text that a row is read from, and its index there.
func (f *File) side(r row) (*text, int32) {
	if r.op == Removed {
		return f.old, r.old
	}
	return f.new, r.new
}

func (f *File) content(r row) (content, ending string) {
	t, i := f.side(r)
	return t.line(i)
}
