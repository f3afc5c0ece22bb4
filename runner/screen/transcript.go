package screen

import (
	"slices"
	"time"
)

const (
	// maxLineBytes is where an endless line is cut, at the end of a row, and goes on as the next line.
	maxLineBytes = 1 << 20
	// seenLines is how far back a line that a program draws again is recognised.
	seenLines = 4096
)

// Line is one line of readable text, with soft wraps joined and no trailing white space.
type Line struct {
	// Number counts from 1.
	Number int64
	// Event is the last event that wrote to the line, and At its time, in UTC to the microsecond.
	Event int64
	At    time.Time
	Text  string
}

// TakeLines returns the lines that became final since the last call. Their texts share one allocation.
func (s *Screen) TakeLines() []Line { return s.Text.take() }

// PendingLines returns the lines that would follow the final ones if the run ended now.
func (s *Screen) PendingLines() []Line {
	ended := Screen{terminal: s.terminal, record: record{Now: s.Now, Text: s.Text.fork(), Pages: s.Pages}}
	ended.Main.Rows, ended.Alt.Rows = copyRows(s.Main.Rows), copyRows(s.Alt.Rows)
	ended.Pages.Lines = slices.Clone(s.Pages.Lines)
	ended.keepAll()
	return ended.Text.take()
}

// copyRows copies all but the cells, which reading leaves alone.
func copyRows(rows []*row) []*row {
	copies := make([]*row, len(rows))
	for y, r := range rows {
		copies[y] = new(*r)
	}
	return copies
}

// transcript collects final lines until they are taken.
type transcript struct {
	// Bytes holds the text of the lines in Final, then from Start on that of the line still being joined.
	Bytes []byte
	Start int
	Final []finalLine
	Taken int64
	// Stamp belongs to the line being joined, or else to the last one.
	Stamp stamp
	// Blank says that the last line was empty.
	Blank bool
	Seen  seen
	// Redraw is when a program that paints the main buffer last cleared it, if Redrawn.
	Redraw  int64
	Redrawn bool
}

type finalLine struct {
	End   int
	Stamp stamp
}

// open returns the line being joined, without trailing white space.
func (t *transcript) open() []byte {
	b := t.Bytes[t.Start:]
	for len(b) > 0 && (b[len(b)-1] == ' ' || b[len(b)-1] == '\t') {
		b = b[:len(b)-1]
	}
	return b
}

func (t *transcript) endLine() {
	n := len(t.open())
	t.Start += n
	t.Bytes, t.Blank = t.Bytes[:t.Start], n == 0
	t.Final = append(t.Final, finalLine{t.Start, t.Stamp})
}

func (t *transcript) take() []Line {
	if len(t.Final) == 0 {
		return nil
	}
	lines, text, from := make([]Line, len(t.Final)), string(t.Bytes[:t.Start]), 0
	micros, at := int64(0), time.UnixMicro(0).UTC()
	for i, f := range t.Final {
		if f.Stamp.At != micros {
			micros, at = f.Stamp.At, time.UnixMicro(f.Stamp.At).UTC()
		}
		t.Taken++
		lines[i] = Line{t.Taken, f.Stamp.Event, at, text[from:f.End]}
		from = f.End
	}
	t.Bytes, t.Start, t.Final = append(reuse(t.Bytes, t.Start), t.Bytes[t.Start:]...), 0, reuse(t.Final, len(t.Final))
	return lines
}

// reuse empties a buffer, or lets it go if it grew in a flood that has passed.
func reuse[T any](buffer []T, used int) []T {
	if cap(buffer) > 4096+8*used {
		return nil
	}
	return buffer[:0]
}

// fork returns an independent transcript that goes on from the final lines of t.
func (t *transcript) fork() transcript {
	f := *t
	f.Bytes, f.Start, f.Final, f.Taken = slices.Clone(t.Bytes[t.Start:]), 0, nil, t.Taken+int64(len(t.Final))
	f.Seen = seen{Hashes: slices.Clone(t.Seen.Hashes), Oldest: t.Seen.Oldest}
	return f
}
