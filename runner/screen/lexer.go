package screen

import (
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

const (
	// maxSequence bounds an escape sequence. A longer one is consumed and has no effect.
	maxSequence = 4096
	maxParam    = 65535
)

type token int

const (
	tokenNone    token = iota // nothing to act on, or nothing yet
	tokenControl              // a control character in the middle of a sequence
	tokenEscape
	tokenCSI
	tokenOSC
	tokenDCS
	tokenAPC
)

// lexer runs ansi.Parser over escape sequences only. Text stays out of it because, unlike xterm.js, it
// lets a broken character swallow the bytes after it and takes stray high bytes for C1 controls.
// The zero value is ready to use.
type lexer struct {
	parser *ansi.Parser
	// held is the unfinished sequence or character. Feeding it to a new lexer restores this one.
	held []byte
}

func (l *lexer) inSequence() bool { return len(l.held) > 0 && l.held[0] == ansi.ESC }

// sequence consumes at least one byte of p, which starts with ESC or continues a sequence.
func (l *lexer) sequence(p []byte) (token, int) {
	if l.parser == nil {
		l.parser = new(ansi.Parser)
		l.parser.SetParamsSize(parser.MaxParamsSize)
		l.parser.SetDataSize(maxSequence)
	}
	for i, b := range p {
		state := l.parser.State()
		switch {
		case b == ansi.ESC && state == parser.GroundState:
			l.held = l.held[:0]
		case b == ansi.ESC:
			t := tokenNone
			if inString(state) {
				t = l.finish(state, i)
			} else {
				l.parser.Reset()
			}
			l.parser.Advance(b)
			l.held = append(l.held[:0], b)
			return t, i + 1
		case b >= utf8.RuneSelf && state != parser.OscStringState:
			if inString(state) {
				continue
			}
			l.parser.Reset()
			l.held = l.held[:0]
			return tokenNone, i + 1
		case b < ' ':
			// The parser would overwrite its command with a control that interrupts a sequence.
			if next, action := parser.Table.Transition(state, b); action == parser.ExecuteAction && next == state {
				l.hold(p[:i])
				return tokenControl, i + 1
			}
		}
		if l.parser.Advance(b) == parser.DispatchAction {
			return l.finish(state, i), i + 1
		}
		if l.parser.State() == parser.GroundState {
			l.held = l.held[:0]
			return tokenNone, i + 1
		}
	}
	l.hold(p)
	return tokenNone, len(p)
}

func inString(state parser.State) bool {
	switch state {
	case parser.OscStringState, parser.DcsStringState, parser.ApcStringState, parser.SosStringState, parser.PmStringState:
		return true
	}
	return false
}

func (l *lexer) hold(p []byte) {
	l.held = append(l.held, p[:min(len(p), maxSequence-len(l.held))]...)
}

// finish names the sequence that ended in state, n bytes after those held.
func (l *lexer) finish(state parser.State, n int) token {
	n += len(l.held)
	l.held = l.held[:0]
	if n >= maxSequence {
		return tokenNone
	}
	switch state {
	case parser.CsiEntryState, parser.CsiParamState, parser.CsiIntermediateState:
		return tokenCSI
	case parser.EscapeState, parser.EscapeIntermediateState:
		return tokenEscape
	case parser.OscStringState:
		return tokenOSC
	case parser.DcsStringState:
		return tokenDCS
	case parser.ApcStringState:
		return tokenAPC
	}
	return tokenNone
}

// character decodes the next character of p, which may finish one that an earlier write began.
// It returns 0 for an unfinished one and for bytes that are not UTF-8, which xterm.js drops too.
func (l *lexer) character(p []byte) (r rune, n int) {
	begun := len(l.held)
	if begun > 0 {
		p = append(l.held, p[:min(len(p), utf8.UTFMax)]...)
		l.held = l.held[:0]
	}
	r, n = utf8.DecodeRune(p)
	switch {
	case r != utf8.RuneError || n > 1:
		return r, n - begun
	case !utf8.FullRune(p):
		l.held = append(l.held, p...)
		return 0, len(p) - begun
	case begun > 0:
		return 0, 0
	}
	return 0, 1
}

func (l *lexer) command() ansi.Cmd { return ansi.Cmd(l.parser.Command()) }
func (l *lexer) params() params    { return params(l.parser.Params()) }

// Add these to a final byte to spell an ansi.Cmd as a constant.
const (
	question = '?' << parser.PrefixShift
	greater  = '>' << parser.PrefixShift
	less     = '<' << parser.PrefixShift
	equals   = '=' << parser.PrefixShift
	space    = ' ' << parser.IntermedShift
	bang     = '!' << parser.IntermedShift
	dollar   = '$' << parser.IntermedShift
	plus     = '+' << parser.IntermedShift
)

type params ansi.Params

// at returns parameter i, or 0 if it is missing.
func (p params) at(i int) int {
	if i >= len(p) {
		return 0
	}
	return min(p[i].Param(0), maxParam)
}

// count returns parameter i as a count or position, for which 0 means 1.
func (p params) count(i int) int { return max(p.at(i), 1) }
