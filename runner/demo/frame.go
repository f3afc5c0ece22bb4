package demo

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const (
	plain  = "\x1b[m"
	bold   = "\x1b[1m"
	faint  = "\x1b[2m"
	accent = "\x1b[36m"

	// panelLines is the most that is shown of a draft or of a dialog's subject.
	panelLines = 8
)

// frame draws the whole screen: the history, and below it the input box or a dialog.
func (t *terminal) frame(cols, rows int) string {
	title, hint := "✳", "enter to send · "+exitCommand+" to leave"
	if t.interrupt != nil && t.open == nil {
		title, hint = "◐", "esc to interrupt"
	}
	rule := faint + strings.Repeat("─", cols) + plain
	panel := []string{"", rule}
	if t.open != nil {
		panel = append(panel, t.open.draw(cols)...)
	} else {
		for i, line := range last(wrap(last(strings.Split(t.draft, "\n"), panelLines), cols-3), panelLines) {
			panel = append(panel, pointer(i == 0)+line)
		}
		panel[len(panel)-1] += "\x1b[7m " + plain // the cursor
		panel = append(panel, rule, faint+"  scripted · "+hint+plain)
	}

	lines := wrap(last(t.history, rows), cols)
	for i, line := range lines {
		if strings.HasPrefix(line, "❯") {
			lines[i] = bold + line + plain
		} else if text, ok := strings.CutPrefix(line, "●"); ok {
			lines[i] = accent + "●" + plain + text
		}
	}
	lines = append(lines, make([]string, max(0, rows-len(lines)-len(panel)))...)
	var frame strings.Builder
	fmt.Fprintf(&frame, "\x1b[?2026h\x1b]0;%s Scripted agent\a", title)
	for i, line := range last(append(lines, panel...), rows) {
		fmt.Fprintf(&frame, "\x1b[%dH\x1b[2K%s", i+1, ansi.Truncate(line, cols, ""))
	}
	return frame.String() + "\x1b[?2026l"
}

func (d *openDialog) draw(cols int) []string {
	var lines []string
	for _, line := range last(wrap(strings.Split(strings.Join(d.lines, "\n"), "\n"), cols-1), panelLines) {
		lines = append(lines, " "+line)
	}
	for i, label := range d.options {
		lines = append(lines, fmt.Sprintf(" %s%d. %s", pointer(i == d.cursor), i+1, printable(label)))
	}
	return append(lines, "", faint+" enter to select · esc to cancel"+plain)
}

func pointer(here bool) string {
	if here {
		return accent + "❯ " + plain
	}
	return "  "
}

func wrap(lines []string, cols int) []string {
	var wrapped []string
	for _, line := range lines {
		wrapped = append(wrapped, strings.Split(ansi.Hardwrap(printable(line), max(cols, 1), true), "\n")...)
	}
	return wrapped
}

// printable keeps prompts and command output from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func last(lines []string, n int) []string {
	return lines[max(0, len(lines)-n):]
}
