// Package proposal shows what a tool call would do to files, line by line, and applies a person's verdicts on those lines.
//
// With every line accepted the result is the agent's, and with every line denied it is the file as it was.
package proposal

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"viewport/models"
	"viewport/runner/agent"
)

const contextLines = 3

// The operations of a line.
const (
	opSame = "same"
	opAdd  = "add"
	opDel  = "del"
	opGap  = "gap"
)

// line is one line of either side of a file.
type line struct {
	models.ProposedLine
	end string
}

// Files gives the changed lines of each edit, with those around them.
func Files(edits []agent.FileEdit) []models.ProposedFile {
	files := make([]models.ProposedFile, len(edits))
	for i, lines := range compare(edits) {
		edit, file := edits[i], &files[i]
		file.Path, file.Change, file.Binary = edit.Path, "modified", isBinary(edit)
		if edit.Deletes {
			file.Change = "deleted"
		} else if !edit.Exists {
			file.Change = "added"
		}
		next := 0
		for at, l := range lines {
			switch l.Op {
			case opAdd:
				file.Added++
			case opDel:
				file.Removed++
			}
			if !slices.ContainsFunc(lines[max(0, at-contextLines):min(len(lines), at+contextLines+1)], line.changed) {
				continue
			}
			if at > next {
				file.Lines = append(file.Lines, models.ProposedLine{Op: opGap})
			}
			file.Lines, next = append(file.Lines, l.ProposedLine), at+1
		}
	}
	return files
}

func (l line) changed() bool { return l.Op != opSame }

func isBinary(edit agent.FileEdit) bool {
	return slices.ContainsFunc([][]byte{edit.Before, edit.After}, func(side []byte) bool {
		return bytes.IndexByte(side, 0) >= 0 || !utf8.Valid(side)
	})
}

// compare gives all the lines of each text file, and numbers the changed ones.
func compare(edits []agent.FileEdit) [][]line {
	files, id := make([][]line, len(edits)), 0
	for i, edit := range edits {
		if isBinary(edit) {
			continue
		}
		files[i] = compareTexts(string(edit.Before), string(edit.After))
		for at := range files[i] {
			if l := &files[i][at]; l.changed() {
				id++
				l.ID = id
			}
		}
	}
	return files
}

func compareTexts(before, after string) (lines []line) {
	var old, now, done int
	split := func(text, op string, number *int) (part []line) {
		for whole := range strings.Lines(text) {
			if *number++; op == opSame {
				old++
			}
			text, ends := strings.CutSuffix(whole, "\n")
			if ends {
				text = strings.TrimSuffix(text, "\r")
			}
			part = append(part, line{models.ProposedLine{Op: op, Number: *number, Text: text}, whole[len(text):]})
		}
		return part
	}
	for _, edit := range lineEdits(before, after) {
		lines = append(lines, split(before[done:edit.Start], opSame, &now)...)
		removed, added := split(before[edit.Start:edit.End], opDel, &old), split(edit.New, opAdd, &now)
		// Each new line follows the one that it replaces, so that a line which is kept stays in its place.
		for len(removed) > 0 && len(removed) == len(added) {
			lines, removed, added = append(lines, removed[0], added[0]), removed[1:], added[1:]
		}
		lines, done = append(append(lines, removed...), added...), edit.End
	}
	return append(lines, split(before[done:], opSame, &now)...)
}
