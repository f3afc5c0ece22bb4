package screen

import (
	"bytes"
	"fmt"

	"github.com/charmbracelet/x/ansi"
)

// Modes follows the output relayed to a real terminal, to put that terminal back afterwards.
// The zero value is ready to use.
type Modes struct {
	lexer    lexer
	switches switches
	left     leftovers
}

// leftovers are the changes beyond switches that need undoing.
type leftovers struct{ styled, graphics, shifted, link, mainRegion, altRegion bool }

// Scan notes the effect of p, which may end anywhere.
func (m *Modes) Scan(p []byte) {
	for len(p) > 0 {
		if !m.lexer.inSequence() {
			i := bytes.IndexByte(p, ansi.ESC)
			if i < 0 {
				return
			}
			p = p[i:]
		}
		t, n := m.lexer.sequence(p)
		p = p[n:]
		switch t {
		case tokenEscape:
			m.escape(m.lexer.command())
		case tokenCSI:
			m.csi(m.lexer.command(), m.lexer.params())
		case tokenOSC:
			if data := m.lexer.parser.Data(); bytes.HasPrefix(data, []byte("8;")) {
				m.left.link = data[len(data)-1] != ';'
			}
		}
	}
}

func (m *Modes) escape(cmd ansi.Cmd) {
	switch {
	case cmd == 'c':
		m.switches, m.left = switches{}, leftovers{}
	case cmd == '8':
		m.left.styled = true // the saved pen is unknown
	case cmd.Intermediate() == '(':
		m.left.graphics = cmd.Final() != 'B'
	case cmd.Intermediate() == ')' && cmd.Final() != 'B':
		m.left.shifted = true
	default:
		m.switches.escape(cmd)
	}
}

func (m *Modes) csi(cmd ansi.Cmd, p params) {
	switch cmd {
	case 'm':
		m.left.styled = len(p) > 1 || p.at(0) != 0
	case 'r':
		*pick(m.switches.alt(), &m.left.altRegion, &m.left.mainRegion) = p.at(0) > 1 || p.at(1) > 0
	default:
		restoresPen := cmd == 'u' || cmd == question+'l' && (p.at(0) == 1048 || p.at(0) == 1049)
		m.left.styled = m.left.styled || restoresPen
		m.switches.csi(cmd, p)
	}
}

// Reset returns the sequences that undo what was scanned, and forgets it. They clear nothing, and leave
// the cursor of an inline program where it is.
func (m *Modes) Reset() []byte {
	var b []byte
	w, left := &m.switches, m.left
	if m.lexer.inSequence() {
		b = append(b, ansi.CAN)
	}
	if w.alt() {
		b = fmt.Appendf(w.AltKeys.appendUndo(b), "\x1b[?%dl", w.AltMode)
	}
	if left.mainRegion || left.altRegion {
		b = append(b, "\x1b7\x1b[r\x1b8"...) // resetting the region homes the cursor
	}
	b = w.appendChanges(w.MainKeys.appendUndo(b), 0, true)
	if left.styled || w.alt() {
		b = append(b, ansi.ResetStyle...)
	}
	if left.graphics {
		b = append(b, "\x1b(B"...)
	}
	if left.shifted {
		b = append(b, "\x1b)B\x0f"...)
	}
	if left.link {
		b = append(b, ansi.ResetHyperlink()...)
	}
	*m = Modes{}
	return b
}
