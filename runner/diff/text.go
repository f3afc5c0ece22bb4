package diff

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	crlf = "CRLF"

	excerptLines, excerptLineBytes = 20, 240
)

// text is one side of a file.
type text struct {
	raw     string
	starts  []int32 // of each line, and then the end
	endings string  // empty if no line ends
	syntax  *syntax
}

func newText(path string, content []byte) *text {
	t := &text{raw: string(content)}
	feeds := strings.Count(t.raw, "\n")
	t.starts = make([]int32, 1, feeds+2)
	for line := range strings.Lines(t.raw) {
		t.starts = append(t.starts, t.starts[t.count()]+int32(len(line)))
	}
	switch returns := strings.Count(t.raw, "\r\n"); {
	case feeds == 0:
	case returns == 0:
		t.endings = "LF"
	case returns == feeds:
		t.endings = crlf
	default:
		t.endings = "mixed LF and CRLF"
	}
	t.syntax = newSyntax(path, t.raw)
	return t
}

func (t *text) count() int { return len(t.starts) - 1 }

// line gives the line at an index, and apart from it its ending.
func (t *text) line(i int32) (content, ending string) {
	whole := t.raw[t.starts[i]:t.starts[i+1]]
	content, ended := strings.CutSuffix(whole, "\n")
	if ended {
		content = strings.TrimSuffix(content, "\r")
	}
	return content, whole[len(content):]
}

// decode reads the first character. A byte that is not UTF-8 is read as Latin-1.
func decode(s string) (r rune, size int) {
	if r, size = utf8.DecodeRuneInString(s); r == utf8.RuneError && size == 1 {
		r = rune(s[0])
	}
	return r, size
}

// unseen reports whether a character draws nothing, or moves the text around it.
func unseen(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point) || r >= 0xe0100 && r <= 0xe01ef
}

func codePoint(r rune) string { return fmt.Sprintf("U+%04X", r) }

// Visible makes one line of text safe to show or to type, with each unseen character spelled out.
func Visible(s string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := decode(s)
		if s = s[size:]; unseen(r) {
			out.WriteString("<" + codePoint(r) + ">")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Name gives a path as it is, or quoted with escapes if a reader could mistake it.
func Name(path string) string {
	if Visible(path) == path && strings.TrimSpace(path) == path && !strings.Contains(path, "\t") && !strings.HasPrefix(path, `"`) {
		return path
	}
	return Visible(fmt.Sprintf("%q", path))
}

// cut shortens text to at most limit bytes, between characters.
func cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for floor := limit - utf8.UTFMax; limit > floor && !utf8.RuneStart(s[limit]); {
		limit--
	}
	return s[:limit]
}

// Excerpt quotes lines of content with their numbers, shortened if they are many or long.
// It also gives the number of lines that content has.
func Excerpt(content []byte, from, to int) (excerpt string, count int) {
	t := newText("", content)
	var lines []string
	for n := from; n <= min(to, t.count()); n++ {
		if len(lines) == excerptLines {
			lines = append(lines, fmt.Sprintf("… and on to line %d", to))
			break
		}
		line, _ := t.line(int32(n - 1))
		if len(line) > excerptLineBytes {
			line = cut(line, excerptLineBytes) + "…"
		}
		lines = append(lines, fmt.Sprintf("%d: %s", n, Visible(line)))
	}
	return strings.Join(lines, "\n"), t.count()
}
