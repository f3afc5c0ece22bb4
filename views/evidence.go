package views

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"viewport/models"
	"viewport/runner/evidence"
	"viewport/runner/pins"
)

// widenBy is the least that a margin grows by. Later steps double it.
const widenBy = 20

// Evidence is a window on a run, with what was going on there.
type Evidence struct {
	*pins.Context
	pins.Margins
	Turn    *models.Turn
	Command *models.ToolCall
	Origin  string // of the page
	opening bool   // so it may take the focus
}

func (e Evidence) awaitsNote() bool { return e.Pin != nil && e.Pin.Note == "" }

// focusOn gives the first line of the span the focus, which brings it into view.
func (e Evidence) focusOn(line int64) templ.Attributes {
	if line != e.Line || !e.opening || e.awaitsNote() {
		return nil
	}
	return templ.Attributes{"tabindex": "-1", "autofocus": true}
}

func pinURL(id int64) string { return fmt.Sprint("/pins/", id) }

// placeQuery names the window's place.
func (e Evidence) placeQuery() url.Values {
	if e.ByLine || e.Pin != nil && e.Line != 0 {
		return url.Values{"line": {fmt.Sprint(e.Line)}, "toLine": {fmt.Sprint(e.ToLine)}}
	}
	return url.Values{"eventId": {fmt.Sprint(e.EventID)}, "toEventId": {fmt.Sprint(e.ToEventID)}}
}

// address gives the window's own, with its margins widened.
func (e Evidence) address(before, after int64) string {
	e.Before, e.After = e.Before+before, e.After+after
	if e.Pin != nil {
		return e.keepMargins(pinURL(e.Pin.ID), url.Values{})
	}
	return e.keepMargins("/runs/"+e.Run.ID+"/evidence", e.placeQuery())
}

// keepMargins makes an address whose answer shows as much as this window does.
func (e Evidence) keepMargins(path string, query url.Values) string {
	for name, margin := range map[string]int64{"before": e.Before, "after": e.After} {
		if margin != pins.DefaultMargin {
			query.Set(name, fmt.Sprint(margin))
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// widening gives how many lines a margin can grow by, out of those that remain.
func widening(margin, remaining int64) int64 {
	return min(max(widenBy, margin/widenBy*widenBy), remaining, evidence.MaxMargin-margin)
}

func (e Evidence) title() string {
	if e.Pin != nil {
		return pinTitle(e.Pin)
	}
	return e.Run.Name
}

func pinTitle(pin *models.Pin) string {
	if first, _, _ := strings.Cut(strings.TrimSpace(pin.Note), "\n"); first != "" {
		return clip(first, 120)
	}
	return "Pinned moment"
}

func lineSpan(line, toLine int64) string {
	if line == toLine {
		return fmt.Sprint("Line ", line)
	}
	return fmt.Sprintf("Lines %d–%d", line, toLine)
}

// markdown gives the window for pasting into a pull request. All that a run or a note supplied is inside a code block.
func (e Evidence) markdown() string {
	text, where := e.Text(), strings.ToLower(lineSpan(e.First(), e.Last()))
	if e.Changed {
		text, where = e.Pin.Text, "as pinned"
	}
	heading := fmt.Sprintf("Run `%s`, %s, %s\n\n", e.Run.ID, where, e.At.UTC().Format("2006-01-02 15:04:05 UTC"))
	if e.Pin != nil && e.Pin.Note != "" {
		heading += evidence.Fence(e.Pin.Note) + "\n"
	}
	return heading + evidence.Fence(text)
}
