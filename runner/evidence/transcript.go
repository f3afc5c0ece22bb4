package evidence

import (
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner/record"
)

// Text is a run's readable text.
type Text = iter.Seq2[*record.Block, error]

// WriteTranscript writes what a run was, what its screen said, where it was paused and resumed, and how it ended.
func WriteTranscript(w io.Writer, run *models.Run, statuses []StatusChange, text Text) error {
	oneLine := strings.NewReplacer("\n", `\n`, "\r", `\r`, "\x1b", `\e`).Replace
	var heading strings.Builder
	for _, fact := range Facts(run) {
		fmt.Fprintf(&heading, "%-8s %s\n", fact.Name+":", oneLine(fact.Value))
	}
	if _, err := io.WriteString(w, heading.String()+"\n"); err != nil {
		return err
	}
	for block, err := range text {
		if err != nil {
			return err
		}
		lines := block.Text
		if len(statuses) > 0 {
			lines = nil
			for line := range block.Lines() {
				lines, statuses = appendStatuses(lines, statuses, line.Event)
				lines = append(append(lines, line.Text...), '\n')
			}
		}
		if _, err := w.Write(lines); err != nil {
			return err
		}
	}
	rest, _ := appendStatuses(nil, statuses, math.MaxInt64)
	_, err := fmt.Fprintf(w, "%s\n[%s]\n", rest, run.Outcome())
	return err
}

// appendStatuses appends a line for each change before an event, and gives the changes that remain.
func appendStatuses(to []byte, statuses []StatusChange, event int64) ([]byte, []StatusChange) {
	for ; len(statuses) > 0 && statuses[0].Event < event; statuses = statuses[1:] {
		word := "resumed"
		if statuses[0].Paused {
			word = "paused"
		}
		to = fmt.Appendf(to, "[%s at %s]\n", word, Stamp(statuses[0].At))
	}
	return to, statuses
}

// Fact is one thing that is known of a run.
type Fact struct{ Name, Value string }

// Facts lists what heads a transcript or a report.
func Facts(run *models.Run) []Fact {
	facts := []Fact{
		{"Run", run.ID}, {"Command", run.Command}, {"Agent", string(run.Agent)}, {"Folder", run.Cwd}, {"Branch", string(run.Branch)},
		{"Runner", run.Runner}, {"Problem", string(run.Problem)}, {"Started", Stamp(run.StartedAt)},
	}
	if !run.Active() {
		facts = append(facts, Fact{"Ended", Stamp(*run.EndedAt)})
	}
	return slices.DeleteFunc(facts, func(fact Fact) bool { return fact.Value == "" })
}

// Stamp writes a time as every export does.
func Stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }
