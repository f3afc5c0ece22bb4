// Package diff lays out one file's change for reading: numbered lines in bounded parts, with
// syntax and changed words marked, and with everything that would be invisible spelled out.
//
// It holds no HTML and reads nothing: the caller brings both sides and git's hunks.
package diff

import (
	"strings"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Op says what happened to a line.
type Op uint8

// The things that can happen to a line.
const (
	Kept Op = iota
	Removed
	Added
)

// row is a line of either side. Old and new count the lines of each side that come before it.
type row struct {
	op       Op
	old, new int32
}

// File is both sides of a file, line against line.
type File struct {
	old, new *text
	rows     []row
}

// New aligns two sides. Hunks are git's; with none, sides that differ have no line in common.
func New(oldPath, newPath string, before, after []byte, hunks []*gitdiff.TextFragment) *File {
	f := &File{old: newText(oldPath, before), new: newText(newPath, after)}
	f.rows = make([]row, 0, max(f.old.count(), f.new.count()))
	var old, now int32
	add := func(op Op) {
		f.rows = append(f.rows, row{op, old, now})
		if op != Added {
			old++
		}
		if op != Removed {
			now++
		}
	}
	for _, hunk := range hunks {
		for int64(old)+1 < hunk.OldPosition {
			add(Kept)
		}
		for _, line := range hunk.Lines {
			add([...]Op{gitdiff.OpContext: Kept, gitdiff.OpDelete: Removed, gitdiff.OpAdd: Added}[line.Op])
		}
	}
	rest := Removed
	if len(hunks) > 0 || f.old.raw == f.new.raw {
		rest = Kept
	}
	for int(old) < f.old.count() {
		add(rest)
	}
	for int(now) < f.new.count() {
		add(Added)
	}
	return f
}

// Notes says what the lines alone would not show.
func (f *File) Notes() (notes []string) {
	before, after := f.old.endings, f.new.endings
	switch {
	case before == "" || after == "" || f.old.raw == f.new.raw:
	case strings.ReplaceAll(f.old.raw, "\r\n", "\n") == strings.ReplaceAll(f.new.raw, "\r\n", "\n"):
		notes = append(notes, "Only line endings changed: "+before+" before, "+after+" after.")
	case before != after:
		notes = append(notes, "Line endings changed too: "+before+" before, "+after+" after.")
	}
	const shownAs = " not valid UTF-8. Such bytes are shown as Latin-1, which may not be what was meant."
	switch oldValid, newValid := utf8.ValidString(f.old.raw), utf8.ValidString(f.new.raw); {
	case !oldValid && !newValid:
		notes = append(notes, "Both versions are"+shownAs)
	case !oldValid:
		notes = append(notes, "The old version is"+shownAs)
	case !newValid:
		notes = append(notes, "The new version is"+shownAs)
	}
	return notes
}

// allCRLF reports whether every line of both sides ends so, which leaves nothing to point out.
func (f *File) allCRLF() bool {
	return (f.old.endings == crlf || f.old.endings == "") && (f.new.endings == crlf || f.new.endings == "")
}
