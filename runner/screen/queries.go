package screen

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"
)

func (s *Screen) reply(format string, args ...any) {
	s.replies = fmt.Appendf(s.replies, format, args...)
}

// answer replies to a CSI query. It claims nothing that a viewer lacks, so not the kitty keyboard protocol.
func (s *Screen) answer(cmd ansi.Cmd, p params) {
	switch n := p.at(0); {
	case cmd == 'c' && n == 0:
		s.reply("\x1b[?1;2c")
	case cmd == greater+'c' && n == 0:
		s.reply("\x1b[>0;276;0c")
	case cmd == greater+'q' && n == 0:
		s.reply("\x1bP>|Viewport\x1b\\")
	case cmd == 'n' && n == 5:
		s.reply("\x1b[0n")
	case (cmd == 'n' || cmd == question+'n') && n == 6:
		s.reply("\x1b[%s%d;%dR", pick(cmd == 'n', "", "?"), s.Cursor.Y-s.origin()+1, s.column()+1)
	case cmd == 't' && n == 18:
		s.reply("\x1b[8;%d;%dt", s.Rows, s.Cols)
	case cmd == dollar+'p':
		s.reply("\x1b[%d;%d$y", n, modeReport(n == 4 || n == 20, pick(n == 4, s.Switches.Insert, s.Switches.Newline)))
	case cmd == question+dollar+'p':
		s.reply("\x1b[?%d;%d$y", n, s.Switches.report(n))
	}
}

func (w *switches) report(mode int) int {
	switch {
	case isAltMode(mode):
		return modeReport(true, w.alt())
	case isMouseMode(mode) || isMouseEncoding(mode):
		return modeReport(true, mode == w.Mouse || mode == w.MouseEncoding)
	}
	supported := []int{1, 6, 7, 12, 25, 66, 1004, 2004, 2026}
	return modeReport(slices.Contains(supported, mode), w.on(modeBit(mode)))
}

func modeReport(known, on bool) int { return pick(known, pick(on, 1, 2), 0) }

// answerOSC reports a dark theme, and that program status (OSC 7501) is understood.
func (s *Screen) answerOSC(code string, terminator byte) {
	end := pick(terminator == ansi.BEL, "\a", "\x1b\\")
	switch code {
	case "10", "12":
		s.reply("\x1b]%s;rgb:e5e5/e5e5/e5e5%s", code, end)
	case "11":
		s.reply("\x1b]11;rgb:0000/0000/0000%s", end)
	case "7501":
		s.reply("\x1b]7501;?\x1b\\")
	}
}

// StripQueries returns p without the sequences that a terminal would answer.
// A query is found only if all of it lies in p.
func StripQueries(p []byte) []byte {
	var l lexer
	out := make([]byte, 0, len(p))
	for {
		i := bytes.IndexByte(p, ansi.ESC)
		if i < 0 {
			return append(out, p...)
		}
		out, p = append(out, p[:i]...), p[i:]
		t, n := l.sequence(p)
		query := l.isQuery(t)
		if n > 1 && p[n-1] == ansi.ESC { // it begins the string terminator, or the next sequence
			n += pick(n < len(p) && p[n] == '\\', 1, -1)
		}
		if !query {
			out = append(out, p[:n]...)
		}
		p = p[n:]
		l.parser.Reset()
	}
}

func (l *lexer) isQuery(t token) bool {
	switch t {
	case tokenEscape:
		return l.command() == 'Z'
	case tokenCSI:
		switch l.command() {
		case 'c', greater + 'c', equals + 'c', 'n', question + 'n', 'x', greater + 'q', question + 'u', question + 'm',
			question + 'S', dollar + 'p', question + dollar + 'p':
			return true
		case 't':
			n := l.params().at(0)
			return n == 11 || n >= 13 && n <= 21
		}
	case tokenOSC:
		code, _, _ := bytes.Cut(l.parser.Data(), []byte(";"))
		isText := slices.Contains([]string{"0", "1", "2", "8", "9", "777"}, string(code))
		return !isText && bytes.HasSuffix(l.parser.Data(), []byte(";?"))
	case tokenDCS:
		return l.command() == dollar+'q' || l.command() == plus+'q'
	case tokenAPC: // a kitty graphics probe
		keys, _, _ := bytes.Cut(l.parser.Data(), []byte(";"))
		return bytes.HasPrefix(keys, []byte("G")) && bytes.Contains(keys, []byte("a=q"))
	}
	return false
}
