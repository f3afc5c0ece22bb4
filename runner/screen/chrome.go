package screen

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

func isBraille(r rune) bool { return r >= 0x2800 && r <= 0x28ff }

// isDecoration reports whether a line is blank, or holds only rules, borders and block or dot pictures.
func isDecoration(text []byte) bool {
	return !bytes.ContainsFunc(text, func(r rune) bool {
		return r != ' ' && r != '\t' && r != '\u00a0' && (r < 0x2500 || r > 0x259f) && !isBraille(r)
	})
}

// isSpinner recognises a busy indicator by its look, for when it did not stay long enough to be seen moving.
func isSpinner(text string) bool {
	mark, rest, _ := strings.Cut(strings.TrimLeft(text, " "), " ")
	r, size := utf8.DecodeRuneInString(mark)
	if size != len(mark) || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return false
	}
	word, _, _ := strings.Cut(rest, " ")
	return isBraille(r) || strings.ContainsRune("·*✢✳✶✻✽", r) && strings.HasSuffix(word, "…") ||
		strings.HasSuffix(rest, "esc to interrupt)")
}

// sameWords reports whether two lines differ only in digits, symbols and spacing.
func sameWords(a, b string) bool {
	for {
		a, b = strings.TrimLeftFunc(a, notLetter), strings.TrimLeftFunc(b, notLetter)
		_, size := utf8.DecodeRuneInString(a)
		if size == 0 || !strings.HasPrefix(b, a[:size]) {
			return a == b
		}
		a, b = a[size:], b[size:]
	}
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

// grewInto reports whether a line was typed or streamed on, perhaps inside a border.
func grewInto(before, after string) bool {
	return strings.HasPrefix(after, strings.TrimRight(before, " │┃"))
}

// plainSpaces replaces the no-break spaces that layouts use, which nobody would type in a search.
func plainSpaces(text []byte) []byte {
	if noBreak := []byte("\u00a0"); bytes.Contains(text, noBreak) {
		return bytes.TrimRight(bytes.ReplaceAll(text, noBreak, []byte(" ")), " ")
	}
	return text
}
