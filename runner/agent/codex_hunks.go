package agent

import (
	"fmt"
	"slices"
	"strings"
)

type patchHunk struct {
	// anchor is a line that the hunk comes after.
	anchor string
	// lines each start with a space, + or -.
	lines []string
	atEnd bool
}

func patchHunks(lines []string) []patchHunk {
	var hunks []patchHunk
	for _, line := range lines {
		anchor, starts := strings.CutPrefix(line, "@@")
		if starts {
			hunks = append(hunks, patchHunk{anchor: strings.TrimPrefix(anchor, " ")})
			continue
		}
		if hunks == nil {
			hunks = []patchHunk{{}}
		}
		hunk := &hunks[len(hunks)-1]
		switch {
		case trimRight(line) == patchEOF:
			hunk.atEnd = true
		case startsWith(" ", "+", "-")(line):
			hunk.lines = append(hunk.lines, line)
		default:
			hunk.lines = append(hunk.lines, " "+line)
		}
	}
	return hunks
}

// old returns the lines that the hunk expects in the file.
func (h patchHunk) old() []string {
	var lines []string
	for _, line := range h.lines {
		if line[0] != '+' {
			lines = append(lines, line[1:])
		}
	}
	return lines
}

// withoutLastBlank drops a final blank line from one side of a hunk, leaving it
// to the other side, which is marked other.
func withoutLastBlank(lines []string, other string) []string {
	at := lastRow(lines, func(line string) bool { return !strings.HasPrefix(line, other) })
	switch {
	case at < 0 || len(lines[at]) > 1:
		return lines
	case lines[at] == " ":
		return slices.Replace(lines, at, at+1, other)
	}
	return slices.Delete(lines, at, at+1)
}

// applyHunks keeps the ending of each line that stays, and gives new lines that
// of the file's first.
func applyHunks(content string, hunks []patchHunk) (string, error) {
	rest := splitLines(content)
	carriage := ""
	if len(rest) > 0 && strings.HasSuffix(rest[0], "\r") {
		carriage = "\r"
		if !strings.HasSuffix(content, "\n") {
			rest[len(rest)-1] += carriage
		}
	}
	var done, appended []string
	for _, hunk := range hunks {
		if hunk.anchor != "" {
			at := seekLines(rest, []string{hunk.anchor}, false)
			if at < 0 {
				return "", fmt.Errorf("the line %q is not in the file", hunk.anchor)
			}
			done, rest = append(done, rest[:at+1]...), rest[at+1:]
		}
		old, result := hunk.old(), &done
		at := seekLines(rest, old, hunk.atEnd)
		if at < 0 && old[len(old)-1] == "" { // a blank line that only separates hunks
			hunk.lines = withoutLastBlank(withoutLastBlank(hunk.lines, "+"), "-")
			at = seekLines(rest, hunk.old(), hunk.atEnd)
		}
		switch {
		case len(old) == 0:
			result = &appended
		case at < 0:
			return "", fmt.Errorf("the lines from %q on are not in the file", old[0])
		default:
			done, rest = append(done, rest[:at]...), rest[at:]
		}
		for _, line := range hunk.lines {
			switch line[0] {
			case '+':
				*result = append(*result, line[1:]+carriage)
			case ' ':
				done, rest = append(done, rest[0]), rest[1:]
			default:
				rest = rest[1:]
			}
		}
	}
	return strings.Join(slices.Concat(done, rest, appended, []string{""}), "\n"), nil
}

func splitLines(content string) []string {
	if content == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(content, "\n"), "\n")
}

// seekLines finds want as Codex does: exactly, or else ignoring white space.
func seekLines(lines, want []string, atEnd bool) int {
	exact := func(line string) string { return strings.TrimSuffix(line, "\r") }
	first := 0
	if atEnd {
		first = max(0, len(lines)-len(want))
	}
	for _, trim := range []func(string) string{exact, trimRight, strings.TrimSpace} {
		for at := first; at+len(want) <= len(lines); at++ {
			if slices.EqualFunc(lines[at:at+len(want)], want, func(a, b string) bool { return trim(a) == trim(b) }) {
				return at
			}
		}
	}
	return -1
}
