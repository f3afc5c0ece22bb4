package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"viewport/models"
	"viewport/runner/evidence"
)

// markdown is a report being written. All that a run or a person supplied goes through code or block, where it is only text.
type markdown struct{ strings.Builder }

func (m *markdown) line(format string, args ...any) { fmt.Fprintf(m, format+"\n", args...) }

func (m *markdown) block(label, text string) {
	if text = strings.TrimRight(text, "\n"); text != "" {
		m.line("%s\n%s", label, evidence.Fence(strings.Map(printable, strings.ReplaceAll(text, "\r\n", "\n"))))
	}
}

// printable replaces what a terminal would act on, or what would reorder the text around it.
func printable(r rune) rune {
	if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
		return unicode.ReplacementChar
	}
	return r
}

func oneLine(text string) string { return strings.Map(printable, strings.ReplaceAll(text, "\n", " ")) }

// code makes a code span that nothing in the text can close.
func code[T ~string](text T) string {
	if !strings.Contains(string(text), "`") && strings.TrimSpace(string(text)) != "" {
		return "`" + oneLine(string(text)) + "`"
	}
	ticks, _, _ := strings.Cut(evidence.Fence(string(text)), "text")
	return ticks + " " + oneLine(string(text)) + " " + ticks
}

// WriteMarkdown writes the report for people.
func (report *Report) WriteMarkdown(w io.Writer) error {
	_, err := io.WriteString(w, report.Markdown())
	return err
}

// Markdown gives the report for people.
func (report *Report) Markdown() string {
	m := &markdown{}
	m.line("# Report on %s\n\n%s\n", code(report.Run.Name), report.Redaction.Note)
	facts, _, _ := strings.Cut(report.Summary.Text, "\n\n")
	m.block("## Summary\n", facts)
	section(m, "Signals", report.Summary.Signals.Groups(), m.signals)
	section(m, "Turns", report.Turns, m.turn)
	section(m, "Decisions", report.Decisions, m.decision)
	section(m, "Pins and artifacts", report.Pins, m.pin)
	m.line("## Transcript\n")
	m.block("", report.Transcript.Head)
	if clip := report.Transcript.Clipped; clip != nil {
		m.line("**Clipped here: lines %d to %d of %d are left out.** The bundle's `transcript.txt` has them all.",
			clip.Line, clip.ToLine, report.Summary.Output.Lines)
	}
	m.block("", report.Transcript.Tail)
	return m.String()
}

func section[T any](m *markdown, title string, items []T, write func(T)) {
	m.line("## %s\n", title)
	if len(items) == 0 {
		m.line("None.")
	}
	for _, item := range items {
		write(item)
	}
	m.line("")
}

func (m *markdown) signals(group evidence.SignalGroup) {
	m.line("### %s\n", group.Title)
	for _, signal := range group.Signals {
		if signal.Line > 0 {
			m.line("- Line %d: %s", signal.Line, code(signal.Text))
		} else {
			m.line("- %s: %s", evidence.Stamp(signal.At), code(signal.Text))
		}
	}
	if int64(len(group.Signals)) < group.Total {
		m.line("\nThese are the first and last of %d.", group.Total)
	}
	m.line("")
}

func turnName(turn *models.Turn) string {
	if turn.Origin == models.Between {
		return fmt.Sprint("Outside any turn, after turn ", turn.Number)
	}
	return fmt.Sprint("Turn ", turn.Number)
}

func (m *markdown) turn(turn models.Turn) {
	m.line("### %s\n", turnName(&turn))
	state := string(turn.State)
	if turn.Review != "" {
		state += ", review " + string(turn.Review)
	}
	m.line("Started %s; %s.\n", evidence.Stamp(turn.StartedAt), state)
	m.block("Prompt:\n", turn.Prompt)
	for _, call := range turn.Calls {
		if call.Command != "" {
			m.line("- Command %s: %s", code(call.Command), call.Outcome)
		}
	}
	for _, file := range turn.Files {
		undone := ""
		if file.Undone {
			undone = ", undone"
		}
		m.line("- %s: %s, +%d -%d%s", code(file.Path), file.Change, file.Added, file.Removed, undone)
	}
	m.line("")
	m.block("Its changes are not known:\n", string(turn.Unavailable))
	m.block("Caveats:\n", strings.Join(turn.Caveats, "\n"))
	m.block("Reply:\n", turn.Message)
}

func (m *markdown) decision(d models.Decision) {
	reason := ""
	if d.Reason != "" {
		reason = ", because " + code(d.Reason)
	}
	m.line("- %s: %s on %s, from %s%s", evidence.Stamp(d.At), code(d.Action), code(d.Subject), code(d.Device), reason)
}

func (m *markdown) pin(pin models.Pin) {
	m.line("### Pin %d, at %s\n", pin.ID, evidence.Stamp(pin.At))
	m.block("Note:\n", pin.Note)
	where := "From the screen:\n"
	if pin.Line > 0 {
		where = fmt.Sprintf("From line %d:\n", pin.Line)
	}
	m.block(where, pin.Text)
	for _, artifact := range pin.Artifacts {
		m.line("- Artifact %s, %s, in the bundle as %s", code(artifact.Name), counted(artifact.Size, "byte"), code(artifactPath(artifact)))
	}
	m.line("")
}
