package screen

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

func (s *Screen) control(b byte) {
	switch b {
	case ansi.LF, ansi.VT, ansi.FF:
		if r := s.buffer().Rows[s.Cursor.Y]; len(r.Cells) == 0 {
			r.Stamp = s.Now
		}
		s.index(false).Wrapped = false
		if s.Cursor.X = s.column(); s.Switches.Newline {
			s.Cursor.X = 0
		}
	case ansi.CR:
		s.Cursor.X = 0
	case ansi.BS:
		s.Cursor.X = max(s.column()-1, 0)
	case ansi.HT:
		s.tab()
	case ansi.SO:
		s.Cursor.Shift = 1
	case ansi.SI:
		s.Cursor.Shift = 0
	}
}

func (s *Screen) escape(cmd ansi.Cmd) {
	if set := cmd.Intermediate(); set == '(' || set == ')' {
		s.Cursor.Graphics[set-'('] = cmd.Final() == '0'
		return
	}
	switch cmd {
	case '7':
		s.saveCursor()
	case '8':
		s.restoreCursor()
	case 'D':
		s.index(false)
		s.Cursor.X = s.column()
	case 'E':
		s.index(false)
		s.Cursor.X = 0
	case 'H':
		s.Tabs[s.column()] = true
	case 'M':
		if s.Cursor.Y == s.buffer().Top {
			s.shiftRows(s.Cursor.Y, 1, s.Cursor.Pen.fill())
		}
		s.up(s.Cursor.X, 1)
	case 'c':
		s.keepAll()
		s.powerOn(s.Cols, s.Rows)
		s.History = history{}
	default:
		s.Switches.escape(cmd)
	}
}

func (s *Screen) csi(cmd ansi.Cmd, p params) {
	c := &s.Cursor
	if cmd == 'm' {
		c.Pen = c.Pen.apply(p)
		return
	}
	x, n, fill := s.column(), p.count(0), c.Pen.fill()
	switch cmd {
	case 'A':
		s.up(x, n)
	case 'B':
		s.down(x, n)
	case 'C', 'a':
		s.moveTo(x+n, c.Y)
	case 'D':
		s.moveTo(x-n, c.Y)
	case 'E':
		s.down(0, n)
	case 'F':
		s.up(0, n)
	case 'G', '`':
		s.moveTo(n-1, c.Y)
	case 'H', 'f':
		if n == 1 && p.count(1) == 1 {
			s.beginFrame()
		}
		s.position(p.count(1)-1, n-1)
	case 'd':
		s.position(x, n-1)
	case 'e':
		s.moveTo(x, c.Y+n)
	case 'I':
		s.moveTabs(n, 1)
	case 'Z':
		s.moveTabs(n, -1)
	case 'g':
		if p.at(0) == 0 {
			s.Tabs[x] = false
		} else if p.at(0) == 3 {
			clear(s.Tabs)
		}
	case 'J', question + 'J':
		s.eraseDisplay(p.at(0))
	case 'K', question + 'K':
		s.eraseLine(p.at(0))
	case 'X':
		c.X = x
		s.edit(c.Y).erase(x, min(x+n, s.Cols), fill)
	case '@':
		c.X = x
		s.edit(c.Y).insert(x, n, s.Cols, fill)
	case 'P':
		c.X = x
		s.edit(c.Y).remove(x, n, s.Cols, fill)
	case 'L', 'M':
		if cmd == 'M' {
			n = -n
		}
		s.shiftRows(c.Y, n, fill)
		if c.X = x; c.Y >= s.buffer().Top && c.Y <= s.buffer().Bottom {
			c.X = 0
		}
	case 'S':
		for b := s.buffer(); n > 0; n = min(n-1, b.Bottom-b.Top) {
			s.scrollOff(b, false)
		}
	case 'T':
		s.shiftRows(s.buffer().Top, n, 0)
	case 'b':
		s.repeat(n)
	case 'r':
		s.setRegion(n, p.at(1))
	case 's':
		s.saveCursor()
	case 'u':
		s.restoreCursor()
	case question + 'h', question + 'l':
		for i := range p {
			s.setMode(p.at(i), cmd.Final() == 'h')
		}
	case bang + 'p':
		b := s.buffer()
		*c, b.Saved, b.Top, b.Bottom = cursor{X: c.X, Y: c.Y}, cursor{}, 0, s.Rows-1
		s.Switches.csi(cmd, p)
	default:
		s.Switches.csi(cmd, p)
		s.answer(cmd, p)
	}
}

// setMode sets a private mode and does what that means for the grid.
func (s *Screen) setMode(mode int, on bool) {
	savesCursor := mode == 1048 || mode == 1049
	if savesCursor && on {
		s.saveCursor()
	}
	if isAltMode(mode) && on != s.Switches.alt() {
		if on {
			s.enterAlt()
		} else {
			s.leaveAlt()
		}
	}
	s.Switches.setMode(mode, on)
	switch {
	case savesCursor && !on:
		s.restoreCursor()
	case mode == 6:
		s.position(0, 0)
	case isAltMode(mode) && s.Switches.on(modeOrigin):
		s.moveTo(s.Cursor.X, s.Cursor.Y)
	case mode == 2026 && !on && s.Switches.alt():
		s.readPage()
	}
}

func (s *Screen) osc(data []byte, terminator byte) {
	code, payload, _ := bytes.Cut(data, []byte(";"))
	switch {
	case string(code) == "0" || string(code) == "2":
		s.Title = printable(payload)
	case string(payload) == "?":
		s.answerOSC(string(code), terminator)
	case string(code) == "7501":
		s.Status = printable(payload)
	}
}

func printable(p []byte) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, string(p))
}
