package report

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/evidence"
	"viewport/runner/record"
)

// digestSignals is how many signals of a kind the digest quotes.
const digestSignals = 5

// Summary is what a run amounts to. That of an ended run never changes.
type Summary struct {
	ID         string            `json:"id"`
	Status     models.Status     `json:"status"`
	ExitCode   *int              `json:"exitCode"`
	Signal     models.Optional   `json:"signal"`
	Command    string            `json:"command"`
	Cwd        string            `json:"cwd"`
	Runner     string            `json:"runner"`
	StartedAt  time.Time         `json:"startedAt"`
	EndedAt    *time.Time        `json:"endedAt"`
	DurationMs int64             `json:"durationMs"`
	Counts     evidence.Counts   `json:"counts"`
	Output     Output            `json:"output"`
	Changes    models.TurnTotals `json:"changes"`
	Signals    evidence.Signals  `json:"signals"`
	Text       string            `json:"text"`

	lastLine evidence.Signal
}

// Output measures what a run printed.
type Output struct {
	Bytes    int64  `json:"bytes"`
	Lines    int64  `json:"lines"`
	LastLine string `json:"lastLine"`
}

// Summarize sums a run up.
func (r *Reports) Summarize(ctx context.Context, run *models.Run) (*Summary, error) {
	summary, _, err := r.summarize(ctx, run)
	if err == nil {
		summary.writeDigest(run)
	}
	return summary, err
}

func (r *Reports) summarize(ctx context.Context, run *models.Run) (*Summary, *record.Text, error) {
	r.review.Settle(ctx, run)
	var activity *evidence.Activity
	var events errgroup.Group
	events.Go(func() error {
		return runner.Recover(func() (err error) {
			activity, err = r.activity(ctx, run.ID)
			return err
		})
	})
	text, _ := r.runner.Lines(ctx, run.ID)
	scan, err := r.scan(ctx, text)
	if err := errors.Join(err, events.Wait()); err != nil {
		return nil, nil, err
	}
	s := &Summary{
		ID: run.ID, Status: run.Status, ExitCode: run.ExitCode, Signal: run.Signal, Command: run.Command, Cwd: run.Cwd, Runner: run.Runner,
		StartedAt: run.StartedAt, EndedAt: run.EndedAt, DurationMs: run.Duration().Milliseconds(), Counts: activity.Counts,
		Output: Output{activity.Bytes, scan.Through, scan.Last.Text}, Signals: scan.Signals, lastLine: scan.Last,
	}
	signals := &s.Signals
	signals.IdleGaps = activity.IdleGaps
	for _, list := range []*[]evidence.Signal{&signals.Milestones, &signals.Results, &signals.Notes, &signals.Errors, &signals.Files, &signals.IdleGaps} {
		*list = append([]evidence.Signal{}, *list...) // never null in JSON
	}
	if s.Changes, err = r.db.TurnTotals(run.ID); err != nil {
		return nil, nil, err
	}
	return s, text, ctx.Err()
}

func (s *Summary) writeDigest(run *models.Run) {
	var out strings.Builder
	fact := func(name, value string) { fmt.Fprintf(&out, "%-8s %s\n", name+":", oneLine(value)) }
	for _, f := range evidence.Facts(run) {
		fact(f.Name, f.Value)
	}
	fact("Status", fmt.Sprintf("%s, after %s", run.Outcome(), run.Duration().Round(100*time.Millisecond)))
	fact("Output", counted(s.Output.Lines, "line")+", "+counted(s.Output.Bytes, "byte"))
	if s.Output.LastLine != "" {
		fact("Last", s.Output.LastLine)
	}
	if c := s.Changes; c.Files > 0 {
		fact("Changes", fmt.Sprintf("%s in %s, +%d -%d", counted(c.Files, "file"), counted(c.Turns, "turn"), c.Added, c.Removed))
	}
	for _, group := range s.Signals.Groups() {
		fmt.Fprintf(&out, "\n%s:\n", group.Title)
		shown := group.Signals[:min(len(group.Signals), digestSignals)]
		for _, signal := range shown {
			fmt.Fprintf(&out, "- %s\n", oneLine(signal.Text))
		}
		if more := group.Total - int64(len(shown)); more > 0 {
			fmt.Fprintf(&out, "- and %d more\n", more)
		}
	}
	s.Text = out.String()
}

func counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
