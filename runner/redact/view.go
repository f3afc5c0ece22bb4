package redact

import (
	"bytes"
	"slices"
)

// Syntax says which bytes of a text are structure.
type Syntax int

// The syntaxes.
const (
	Plain Syntax = iota
	Patch        // the sign that begins a line is not content
	drawn        // a recording, which may hold a secret in fragments
)

const (
	escape = 0x1b
	// maxHidden is the longest title or link that is read as one. A longer one is searched as ordinary text.
	maxHidden = 8 << 10
)

// view is the visible bytes of some text: no white space, controls, escape sequences or box borders.
type view struct {
	raw    []byte
	text   []byte
	at     []int32 // where each byte of text lies in raw
	hidden []span  // of raw: the titles and links inside escape sequences
}

func (v *view) read(raw []byte, syntax Syntax) {
	text, at, n := slices.Grow(v.text[:0], len(raw))[:len(raw)], slices.Grow(v.at[:0], len(raw))[:len(raw)], 0
	v.raw, v.hidden = raw, v.hidden[:0]
	for i := 0; i < len(raw); i++ {
		switch b := raw[i]; {
		case b > ' ' && (b != 0xe2 || !isBorder(raw[i:])):
			text[n], at[n] = b, int32(i)
			n++
		case b == 0xe2:
			i += 2
		case b == escape:
			i = v.endOfEscape(i)
		case b == '\n' && syntax == Patch && i+1 < len(raw) && (raw[i+1] == '+' || raw[i+1] == '-'):
			i++
		}
	}
	v.text, v.at = text[:n], at[:n]
}

// isBorder reports whether text begins with a box-drawing or block character.
func isBorder(text []byte) bool { return len(text) >= 3 && text[1] >= 0x94 && text[1] <= 0x96 }

// endOfEscape gives the place of the last byte of the sequence that begins at start.
func (v *view) endOfEscape(start int) int {
	i, final := start+1, byte('0')
	if i < len(v.raw) && v.raw[i] == ']' {
		if length := bytes.IndexAny(v.raw[i:min(i+maxHidden, len(v.raw))], "\a\x1b"); length > 0 {
			v.hidden = append(v.hidden, span{i + 1, i + length})
			return i + length - 1
		}
	} else if i < len(v.raw) && v.raw[i] == '[' {
		i, final = i+1, '@'
	}
	for i < len(v.raw) && v.raw[i] >= ' ' && v.raw[i] < final {
		i++
	}
	if i < len(v.raw) && v.raw[i] < ' ' {
		return i - 1
	}
	return i
}

// gap is what lies between two visible bytes.
type gap int

const (
	joined gap = iota // nothing, or only a change of colour
	spaced
	wrapped
)

func (v *view) gapBefore(i int) gap {
	if i == 0 {
		return wrapped
	}
	between, found := v.raw[v.at[i-1]+1:v.at[i]], joined
	inSequence := false
	for n, b := range between {
		switch {
		case b == '\n', b == '\r', inSequence && bytes.IndexByte([]byte("BEHdf"), b) >= 0:
			return wrapped
		case b == ' ', b == '\t', inSequence && (b == 'C' || b == 'G'):
			found = spaced
		}
		inSequence = inSequence && b < '@' || b == '[' && n > 0 && between[n-1] == escape
	}
	return found
}

// word gives the end of the unbroken run of letters, digits and some signs that begins at a place.
func (v *view) word(from int, signs string) int {
	to := from
	for to < len(v.text) && inAlphabet(v.text[to], signs) && (to == from || v.gapBefore(to) == joined) {
		to++
	}
	return to
}

func inAlphabet(b byte, signs string) bool {
	return isLetter(b) || '0' <= b && b <= '9' || bytes.IndexByte([]byte(signs), b) >= 0
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func (v *view) has(at int, text string) bool { return bytes.HasPrefix(v.text[at:], []byte(text)) }
