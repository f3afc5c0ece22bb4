package evidence

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/record"
)

const (
	// MaxMargin is the most lines that a window has on each side of its span.
	MaxMargin = 1000
	// MaxSpan is the most lines of a span that a window shows.
	MaxSpan = 2000
	// partBytes bounds the span and each margin. The line that passes it is kept whole.
	partBytes = 256 << 10
)

// Span is a stretch of a transcript's lines. The zero value has none.
type Span struct {
	Line, ToLine int64
}

// Has reports whether a line lies in the span.
func (s Span) Has(line int64) bool { return s.Line <= line && line <= s.ToLine }

// Window is a span with some lines on each side.
type Window struct {
	Span
	Lines   []record.Line
	Total   int64 // lines in the transcript
	Clipped bool  // a limit left out lines that were asked for
}

// ReadWindow reads a span and its margins. A span that is too long loses its end, and the margin after it.
func ReadWindow(text *record.Text, span Span, before, after int64) (w Window, err error) {
	if w.Total, err = text.Count(); err != nil || span.Line == 0 {
		return w, err
	}
	if span.Line > w.Total {
		return w, models.NotFound.Errorf("no_such_line", "This run has %d lines, so there is no line %d.", w.Total, span.Line)
	}
	w.Span = Span{span.Line, min(span.ToLine, w.Total)}
	first, last := max(w.Line-before, 1), w.ToLine+min(after, w.Total-w.ToLine)
	if first < w.Line {
		if w.Lines, err = text.Range(w.Line-1, max(first, w.Line-MaxMargin), partBytes); err != nil {
			return w, err
		}
		slices.Reverse(w.Lines)
	}
	lines, err := text.Range(w.Line, min(w.ToLine, w.Line+MaxSpan-1), partBytes)
	if w.Lines = append(w.Lines, lines...); err == nil && w.Last() == w.ToLine && last > w.ToLine {
		lines, err = text.Range(w.ToLine+1, min(last, w.ToLine+MaxMargin), partBytes)
		w.Lines = append(w.Lines, lines...)
	}
	w.Clipped = w.First() > first || w.Last() < last
	return w, err
}

// First gives the number of the window's first line, or 0.
func (w Window) First() int64 {
	if len(w.Lines) == 0 {
		return 0
	}
	return w.Lines[0].Number
}

// Last gives the number of the window's last line, or 0.
func (w Window) Last() int64 { return w.First() + int64(max(len(w.Lines)-1, 0)) }

// Text gives the window's lines, with no newline after the last.
func (w Window) Text() string {
	lines := make([][]byte, len(w.Lines))
	for i, line := range w.Lines {
		lines[i] = line.Text
	}
	return string(bytes.Join(lines, []byte("\n")))
}

// Fence puts text in a Markdown code block that nothing in the text can close.
func Fence(text string) string {
	longest, streak := 2, 0
	for i := range len(text) {
		if streak++; text[i] != '`' {
			streak = 0
		}
		longest = max(longest, streak)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "text\n" + text + "\n" + fence + "\n"
}

// SpanOfEvents gives the lines that some events wrote. If they wrote none, it gives the last one written before them.
func SpanOfEvents(text *record.Text, from, to int64) (span Span, err error) {
	start, err := text.BlockOfEvent(from)
	if models.NotFound.Is(err) {
		return span, nil
	}
	if err != nil {
		return span, err
	}
	end, err := text.BlockOfEvent(to + 1)
	if err != nil {
		return span, err
	}
	// A program can rewrite a line above one that it wrote earlier, so events need not rise with lines.
	nearest := record.Line{Number: max(start.First-1, 1)}
	for line := range start.Lines() {
		if from <= line.Event && line.Event <= to {
			span = Span{cmp.Or(span.Line, line.Number), line.Number}
		} else if line.Event < from && line.Event >= nearest.Event {
			nearest = line
		}
	}
	if end.First > start.First {
		span = Span{cmp.Or(span.Line, start.Last()), end.First - 1}
		for line := range end.Lines() {
			if from <= line.Event && line.Event <= to {
				span.ToLine = line.Number
			}
		}
	}
	if span.Line == 0 {
		span = Span{nearest.Number, nearest.Number}
	}
	return span, nil
}

// Locate finds the lines that hold a quotation, nearest to a line and within reach of it. It gives the zero Span
// if there are none. White space is ignored, since a screen wraps and pads what a transcript does not.
func Locate(text *record.Text, quotation string, near, reach int64) (Span, error) {
	lines, err := text.Range(near, near-reach, 4*partBytes)
	if err != nil {
		return Span{}, err
	}
	slices.Reverse(lines)
	later, err := text.Range(near+1, near+reach, 4*partBytes)
	lines = append(lines, later...)
	var joined []byte
	ends := make([]int, len(lines))
	for i, line := range lines {
		joined = appendWords(joined, line.Text)
		ends[i] = len(joined)
	}
	lineAt := func(offset int) int64 {
		i, _ := slices.BinarySearch(ends, offset+1)
		return lines[i].Number
	}
	var best Span
	sought := appendWords(nil, []byte(quotation))
	for from := 0; len(sought) > 0; {
		at := bytes.Index(joined[from:], sought)
		if at < 0 {
			break
		}
		found := Span{lineAt(from + at), lineAt(from + at + len(sought) - 1)}
		if best.Line == 0 || found.Line-near < near-best.Line {
			best = found
		}
		if found.Line >= near {
			break
		}
		from = ends[found.Line-lines[0].Number]
	}
	return best, err
}

func appendWords(to, text []byte) []byte {
	for word := range bytes.FieldsSeq(text) {
		to = append(to, word...)
	}
	return to
}
