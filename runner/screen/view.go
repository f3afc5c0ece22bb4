package screen

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"
)

// View is what the screen shows now.
type View struct {
	Title string
	// Status is the payload of the last OSC 7501 report, such as "state=idle:app=codex".
	Status string
	// Rows holds the text of every visible row, without trailing spaces.
	Rows                           []string
	Alt, BracketedPaste, AppCursor bool
	// CursorRow and CursorCol count from 0.
	CursorRow, CursorCol int
}

// View returns what the screen shows now.
func (s *Screen) View() View {
	v := View{
		Title: s.Title, Status: s.Status, Rows: make([]string, s.Rows),
		Alt: s.Switches.alt(), BracketedPaste: s.Switches.on(modePaste), AppCursor: s.Switches.on(modeAppCursor),
		CursorRow: s.Cursor.Y, CursorCol: s.column(),
	}
	for y, r := range s.buffer().Rows {
		v.Rows[y] = shown(r.Cells[:r.used()])
	}
	return v
}

func shown(cells []cell) string {
	text := make([]byte, 0, len(cells))
	for _, c := range cells {
		text = c.Glyph.appendTo(text)
	}
	return string(text)
}

// Span is a run of text in one style.
type Span struct {
	Text string
	// FG and BG are "#rrggbb", or empty for the default. Inverse is not applied to them.
	FG, BG                                                string
	Bold, Dim, Italic, Underline, Strike, Inverse, Hidden bool
}

// Styled returns every visible row as spans, without unstyled trailing spaces.
func (s *Screen) Styled() [][]Span {
	rows := make([][]Span, s.Rows)
	for y, r := range s.buffer().Rows {
		cells := r.Cells
		for used := r.used(); len(cells) > used && cells[len(cells)-1].Style == 0; {
			cells = cells[:len(cells)-1]
		}
		for len(cells) > 0 {
			pen, n := cells[0].Style, 1
			for n < len(cells) && cells[n].Style == pen {
				n++
			}
			rows[y] = append(rows[y], Span{
				Text: shown(cells[:n]), FG: pen.fg().hex(), BG: pen.bg().hex(),
				Bold: pen&bold != 0, Dim: pen&dim != 0, Italic: pen&italic != 0, Underline: pen&underlines != 0,
				Strike: pen&strike != 0, Inverse: pen&inverse != 0, Hidden: pen&hidden != 0,
			})
			cells = cells[n:]
		}
	}
	return rows
}

// basicColours is the Tango palette, which xterm.js shows by default.
var basicColours = [...]string{
	"#2e3436", "#cc0000", "#4e9a06", "#c4a000", "#3465a4", "#75507b", "#06989a", "#d3d7cf",
	"#555753", "#ef2929", "#8ae234", "#fce94f", "#729fcf", "#ad7fa8", "#34e2e2", "#eeeeec",
}

func (c colour) hex() string {
	switch {
	case c == 0:
		return ""
	case c >= trueColour:
		return fmt.Sprintf("#%06x", uint32(c&^trueColour))
	case int(c) <= len(basicColours):
		return basicColours[c-1]
	}
	r, g, b, _ := ansi.IndexedColor(c - 1).RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
