package report

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/evidence"
	"viewport/runner/record"
	"viewport/runner/redact"
)

const (
	// A report quotes the two ends of a transcript, each up to these limits.
	endLines, endBytes = 500, 128 << 10
	// margin is how many lines around a quotation are searched with it, so that a secret that the cut divides is found.
	margin, marginBytes = 100, 64 << 10
)

// Report is all that is known of a run, with the two ends of its transcript.
type Report struct {
	Run        *models.Run        `json:"run"`
	Summary    *Summary           `json:"summary"`
	Turns      []models.Turn      `json:"turns"`
	Decisions  []models.Decision  `json:"decisions"`
	Pins       []models.Pin       `json:"pins"`
	Transcript Excerpt            `json:"transcript"`
	Redaction  evidence.Redaction `json:"redaction"`
}

// Excerpt is a transcript, less its middle if it is long.
type Excerpt struct {
	Head    string `json:"head"`
	Clipped *Clip  `json:"clipped"`
	Tail    string `json:"tail"`
}

// Clip names the lines that an Excerpt leaves out.
type Clip struct {
	Line   int64 `json:"line"`
	ToLine int64 `json:"toLine"`
}

// redactor gives the run's Redactor, or nil if none is wanted.
func (r *Reports) redactor(run *models.Run, wanted bool) *redact.Redactor {
	if !wanted {
		return nil
	}
	own := redact.Fingerprints(r.runner.Key, "VIEWPORT_TOKEN", r.runner.Config.Token)
	return redact.New(r.runner.Key, slices.Concat(run.Secrets, own))
}

// Build makes a run's report.
func (r *Reports) Build(ctx context.Context, runID string, redacted bool) (*Report, error) {
	run, err := r.db.Run(runID)
	if err != nil {
		return nil, err
	}
	summary, text, err := r.summarize(ctx, run)
	if err != nil {
		return nil, err
	}
	report, masks := &Report{Run: run, Summary: summary}, r.redactor(run, redacted)
	if report.Turns, err = r.turns(runID); err != nil {
		return nil, err
	}
	if report.Decisions, err = r.db.Decisions(runID, 0, math.MaxInt32); err != nil {
		return nil, err
	}
	if report.Pins, err = r.db.Pins(runID, 0, math.MaxInt32); err != nil {
		return nil, err
	}
	quotes := quoter{text, masks}
	if redacted {
		if err := report.redact(quotes); err != nil {
			return nil, err
		}
	}
	report.Transcript, err = quotes.excerpt(summary.Output.Lines)
	report.Redaction = evidence.NewRedaction(redacted, masks.Total())
	summary.writeDigest(run)
	return report, err
}

func (r *Reports) turns(runID string) ([]models.Turn, error) {
	turns := []models.Turn{}
	for after := int64(0); ; after = turns[len(turns)-1].ID {
		page, err := r.db.Turns(runID, after, 200)
		if err != nil || len(page) == 0 {
			return turns, err
		}
		turns = append(turns, page...)
	}
}

// redact masks every field. Text that was cut from something longer may hold part of a secret, and needs more care.
func (report *Report) redact(quotes quoter) error {
	summary := report.Summary
	requote := func(signal *evidence.Signal) error {
		lines, err := quotes.lines(signal.Line, signal.Line, 2*marginBytes)
		signal.Text = evidence.Quote([]byte(lines))
		return err
	}
	for i := range summary.Signals.Errors {
		if err := requote(&summary.Signals.Errors[i]); err != nil {
			return err
		}
	}
	if err := requote(&summary.lastLine); err != nil {
		return err
	}
	summary.Output.LastLine = summary.lastLine.Text
	for i, pin := range report.Pins {
		if now, err := (quoter{text: quotes.text}).lines(pin.Line, pin.ToLine, len(pin.Text)+1); err == nil && pin.Text != "" && strings.HasPrefix(now, pin.Text) {
			if now, err = quotes.lines(pin.Line, pin.ToLine, len(pin.Text)+1); err != nil {
				return err
			}
			report.Pins[i].Text = now[:len(pin.Text)]
		}
	}
	report.Run.Name = dropCutWord(report.Run.Name)
	for i := range report.Decisions {
		report.Decisions[i].Subject = dropCutWord(report.Decisions[i].Subject)
	}
	for _, turn := range report.Turns {
		for i := range turn.Overlaps {
			turn.Overlaps[i].Name = "" // it may hold the secrets of that run, which this one's fingerprints do not know
		}
	}
	quotes.masks.Fields(report)
	return nil
}

func dropCutWord(text string) string {
	if !strings.HasSuffix(text, "…") {
		return text
	}
	return text[:strings.LastIndexAny(text, " =")+1] + "…"
}

// quoter quotes a transcript with its secrets masked.
type quoter struct {
	text  *record.Text
	masks *redact.Redactor
}

// lines quotes from one line towards another, stopping with the line that passes maxBytes.
func (q quoter) lines(from, to int64, maxBytes int) (string, error) {
	lines, err := q.text.Range(from, to, maxBytes)
	if err != nil || len(lines) == 0 {
		return "", err
	}
	if to < from {
		slices.Reverse(lines)
	}
	before, err := q.text.Range(lines[0].Number-1, lines[0].Number-margin, marginBytes)
	if err != nil {
		return "", err
	}
	slices.Reverse(before)
	after, err := q.text.Range(lines[len(lines)-1].Number+1, lines[len(lines)-1].Number+margin, marginBytes)
	return q.masks.Between(join(before), join(lines), join(after)), err
}

func join(lines []record.Line) string {
	var text bytes.Buffer
	for _, line := range lines {
		text.Write(line.Text)
		text.WriteByte('\n')
	}
	return text.String()
}

func (q quoter) excerpt(total int64) (e Excerpt, err error) {
	if e.Head, err = q.lines(1, min(endLines, total), endBytes); err != nil {
		return e, err
	}
	next := int64(strings.Count(e.Head, "\n")) + 1
	if next <= total {
		e.Tail, err = q.lines(total, max(next, total-endLines+1), endBytes)
	}
	if last := total - int64(strings.Count(e.Tail, "\n")); last >= next {
		e.Clipped = &Clip{next, last}
	} else {
		e.Head, e.Tail = e.Head+e.Tail, ""
	}
	return e, err
}

// WriteJSON writes the report for programs.
func (report *Report) WriteJSON(w io.Writer) error { return writeJSON(w, report) }

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
