package views

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"viewport/runner/diff"
)

const maxMarkedLines = 500

// Draft is the place of a comment that is being written.
type Draft struct {
	TurnID       int64
	Key, Digest  string
	Old          bool
	Line, ToLine int
	Excerpt      string
}

// Pick moves a draft to a line of the file as shown at a digest. A second line on the same side makes a range.
func (d Draft) Pick(digest string, old bool, line int) Draft {
	other := line
	if d.Digest == digest && d.Old == old && d.Line > 0 && d.ToLine <= d.Line {
		other = d.Line
	}
	d.Digest, d.Old, d.Line, d.ToLine = digest, old, min(line, other), max(line, other)
	return d
}

func (d Draft) id() string { return draftID(d.TurnID, d.Key) }

// draftID is fit for a selector, whatever key a request gave.
func draftID(turnID int64, key string) string {
	return fileID(turnID, strings.Map(func(r rune) rune {
		if strings.ContainsRune("0123456789abcdef", r) {
			return r
		}
		return -1
	}, key)) + "-draft"
}

func (d Draft) url() string {
	return fmt.Sprint("/turns/", d.TurnID, "/files/", url.PathEscape(d.Key), "/draft")
}

// marks is the style that shows the draft's lines in the diff.
func (d Draft) marks() templ.Component {
	var lines []string
	for n := d.Line; n <= max(d.Line, d.ToLine) && len(lines) < maxMarkedLines; n++ {
		lines = append(lines, "[value="+placeName(diff.Place{Old: d.Old, Line: n})+"]")
	}
	return templ.Raw(fmt.Sprintf("<style>.diff:has(~ #%s) .n:is(%s) { background: var(--accent); color: var(--on-accent) }</style>",
		d.id(), strings.Join(lines, ",")))
}
