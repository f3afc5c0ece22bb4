package views

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner/screen"
)

const (
	// ScrubberSteps is the scrubber's value at the present.
	ScrubberSteps = 1000
	// markGap is how many steps lie between two marks of a kind, at least.
	markGap = 10
)

// Frame is a run's screen at an earlier moment.
type Frame struct {
	Run                *models.Run
	EventID, LastEvent int64
	At                 time.Time
	Cols               int
	Rows               [][]screen.Span
}

// Marks are the moments that the scrubber points out.
type Marks struct {
	Run                 *models.Run
	Turns, Pins, Errors []models.Moment
}

type mark struct {
	kind, label, query string
	step               int
}

// list thins the marks to those that can be told apart.
func (m Marks) list() (marks []mark) {
	add := func(kind, prefix string, moments []models.Moment) {
		var taken [ScrubberSteps/markGap + 1]bool
		for _, moment := range moments {
			step, query := stepOf(m.Run, moment.At), fmt.Sprint("eventId=", moment.EventID)
			if moment.EventID == 0 {
				query = fmt.Sprint("ms=", max(moment.At.Sub(m.Run.StartedAt).Milliseconds()+1, 0))
			}
			if !taken[step/markGap] {
				marks = append(marks, mark{kind, strings.TrimSuffix(prefix+moment.Label, ": "), query, step})
			}
			taken[step/markGap] = true
		}
	}
	add("at-turn", "", m.Turns)
	add("at-pin", "Pin: ", m.Pins)
	add("at-error", "Error: ", m.Errors)
	return marks
}

// stepOf places a past moment on the scrubber.
func stepOf(run *models.Run, at time.Time) int {
	return min(max(int(ScrubberSteps*float64(at.Sub(run.StartedAt))/float64(max(run.Duration(), 1))), 0), ScrubberSteps-1)
}

func frameURL(run *models.Run, query string) string { return "/runs/" + run.ID + "/frame?" + query }

// elapsed writes a time into a run as a player does.
func elapsed(d time.Duration) string {
	if d = max(d, 0); d >= time.Hour {
		return fmt.Sprintf("%d:%02d:%02d", d/time.Hour, d%time.Hour/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d:%04.1f", d/time.Minute, (d % time.Minute).Truncate(time.Second/10).Seconds())
}

// html gives the frame's rows. It is built here because templ would put spaces between the spans.
func (f *Frame) html() string {
	var out strings.Builder
	for _, row := range f.Rows {
		out.WriteByte('\n') // a browser drops the first
		for _, span := range row {
			fmt.Fprintf(&out, `<span style="%s">%s</span>`, html.EscapeString(spanStyle(span)), html.EscapeString(span.Text))
		}
	}
	return out.String()
}

func spanStyle(span screen.Span) (style string) {
	if span.Inverse {
		span.FG, span.BG = cmp.Or(span.BG, "var(--paper)"), cmp.Or(span.FG, "var(--ink)")
	}
	for _, rule := range []struct {
		holds bool
		css   string
	}{
		{span.FG != "", "color:" + span.FG}, {span.BG != "", "background:" + span.BG}, {span.Bold, "font-weight:700"},
		{span.Dim, "opacity:.6"}, {span.Italic, "font-style:italic"}, {span.Underline, "text-decoration:underline"},
		{span.Strike, "text-decoration:line-through"}, {span.Hidden, "color:transparent"},
	} {
		if rule.holds {
			style += rule.css + ";"
		}
	}
	return style
}
