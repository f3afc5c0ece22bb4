package agent

import (
	"slices"
	"strings"
)

// Agents indent all that a model or a tool says, so marks in the first column
// are the agent's own. The screen readers rest on that.

// rows returns the rows down to the last that holds text, with plain spaces.
func (s Screen) rows() []string {
	rows := make([]string, len(s.Rows))
	for i, row := range s.Rows {
		rows[i] = trimRight(strings.ReplaceAll(row, "\u00a0", " "))
	}
	return rows[:lastRow(rows, func(row string) bool { return row != "" })+1]
}

// status returns a field of the OSC 7501 report.
func (s Screen) status(name string) string {
	for field := range strings.SplitSeq(s.Status, ":") {
		if value, ok := strings.CutPrefix(field, name+"="); ok {
			return value
		}
	}
	return ""
}

// atInputBox is the Observation of a screen that shows its input box. Text is
// typed as a paste, so an agent is not ready until it takes one.
func (s Screen) atInputBox(working, draft, interrupted bool) Observation {
	switch {
	case working:
		return Observation{State: Working, Draft: draft}
	case s.BracketedPaste:
		return Observation{State: Ready, Draft: draft, Interrupted: interrupted}
	}
	return Observation{}
}

func lastRow(rows []string, matches func(string) bool) int {
	for i, row := range slices.Backward(rows) {
		if matches(row) {
			return i
		}
	}
	return -1
}

func startsWith(prefixes ...string) func(string) bool {
	return func(row string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(row, prefix) })
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func atMargin(row string) bool { return row != "" && row[0] != ' ' }

func indent(row string) int { return len(row) - len(strings.TrimLeft(row, " ")) }
