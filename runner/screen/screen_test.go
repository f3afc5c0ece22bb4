package screen

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func written(cols, rows int, output string) *Screen {
	return recording{Options{Cols: cols, Rows: rows}, []step{{Output: output}}}.screen()
}

// Each expectation is the rows and the cursor that @xterm/headless 6 gives on 6 columns and 3 rows.
func TestGrid(t *testing.T) {
	for _, c := range [][2]string{
		{"abcdef\r\ng", "abcdef|g| @1,1"},
		{"abcdefg", "abcdef|g| @1,1"},
		{"abcde世", "abcde|世| @1,2"},
		{"abcdef\bx", "abcdxf|| @0,5"},
		{"abcdef\x1b[Kg", "abcdef|g| @1,1"},
		{"\x1b[?7labcdefgh", "abcdeh|| @0,5"},
		{"世界\x1b[2Gx", " x界|| @0,2"},
		{"世界\x1b[3Gx", "世x|| @0,3"},
		{"e\xcc\x81❤️🎉x", "e\u0301❤️🎉x|| @0,5"},
		{"🥲x", "🥲x|| @0,2"},
		{"abcd\r\x1b[4hxyz", "xyzabc|| @0,3"},
		{"abcdef\r\x1b[2@", "  abcd|| @0,0"},
		{"abcdef\r\x1b[2P", "cdef|| @0,0"},
		{"abcdef\x1b[2G\x1b[2X", "a  def|| @0,1"},
		{"abcd\x1b[2G\x1b[1K", "  cd|| @0,1"},
		{"a\r\nb\r\nc\x1b[2;1H\x1b[L", "a||b @1,0"},
		{"a\r\nb\r\nc\x1b[H\x1b[M", "b|c| @0,0"},
		{"a\r\nb\r\nc\x1b[S", "b|c| @2,1"},
		{"a\r\nb\r\nc\x1b[T", "|a|b @2,1"},
		{"a\r\nb\r\nc\x1b[1;2r\x1b[2H\nx", "b|x|c @1,1"},
		{"a\x1bMb", " b|a| @0,2"},
		{"\x1b[2;3r\x1b[?6hx", "|x| @1,1"},
		{"a\x1b7\r\nb\x1b8c", "ac|b| @0,2"},
		{"a\x1b[?1049hb", " b|| @0,2"},
		{"a\x1b[?1049hb\x1b[?1049lc", "ac|| @0,2"},
		{"x\x1b[3b", "xxxx|| @0,4"},
		{"\x1b(0lqk\x1b(Bq", "┌─┐q|| @0,4"},
		{"\x1b[3G\x1bH\ra\tb", "a b|| @0,3"},
		{"a\xffb\xe4\xb8\r\nc", "ab|c| @1,1"},
		{"a\x9d0;b", "a0;b|| @0,4"},
		{"ab\x1b[\r2Cx", "abx|| @0,3"},
		{"a\x1b[1\x18b", "ab|| @0,2"},
		{"a\x1bP1;2|é\x1b\\b", "ab|| @0,2"},
	} {
		v := written(6, 3, c[0]).View()
		equal(t, fmt.Sprintf("%q", c[0]), c[1], fmt.Sprintf("%s @%d,%d", strings.Join(v.Rows, "|"), v.CursorRow, v.CursorCol))
	}
}

func TestViewReportsTitleStatusAndModes(t *testing.T) {
	s := written(4, 1, "\x1b]0;✳ idle\a\x1b]7501;state=idle\x1b\\\x1b]7501;?\a\x1b[?1;2004;1049hab")
	want := View{Title: "✳ idle", Status: "state=idle", Rows: []string{"ab"}, Alt: true, BracketedPaste: true, AppCursor: true, CursorCol: 2}
	equal(t, "view", want, s.View())
}

func TestStyled(t *testing.T) {
	s := written(12, 2, "a\x1b[1;31m世\x1b[22;4;38;5;196;48;2;1;2;3mb \x1b[m  ")
	want := [][]Span{{{Text: "a"}, {Text: "世", FG: "#cc0000", Bold: true}, {Text: "b ", FG: "#ff0000", BG: "#010203", Underline: true}}, nil}
	equal(t, "spans", want, s.Styled())
}

func TestSizeIsClamped(t *testing.T) {
	s := New(Options{})
	equal(t, "smallest", "2 1", fmt.Sprint(s.Size()))
	s.Resize(1, time.Time{}, 1<<30, 1<<30)
	equal(t, "largest", "1000 500", fmt.Sprint(s.Size()))
}

func TestResizeWrapsAnewAndKeepsTheCursorOnItsCharacter(t *testing.T) {
	s := written(8, 3, "abc世defgh\x1b[D")
	s.Resize(2, time.Time{}, 4, 3)
	equal(t, "view", View{Rows: []string{"abc", "世de", "fgh"}, CursorRow: 2, CursorCol: 2}, s.View())
}

func TestPaintHoldsBoundedScrollback(t *testing.T) {
	var output strings.Builder
	for n := range 1500 {
		fmt.Fprintf(&output, "\x1b[32m%d\x1b[m wraps around\r\n", n)
	}
	s := written(10, 3, output.String())
	lines := texts(allLines(repainted(s)))
	equal(t, "lines", []any{501, "999 wraps around", "1499 wraps around"}, []any{len(lines), lines[0], lines[len(lines)-1]})
	if !strings.Contains(string(s.Paint()), "\x1b[0;32m999") {
		t.Error("the scrollback lost its colour")
	}
}

func TestPaintAsksNothingAndSetsNoClipboard(t *testing.T) {
	paint := written(10, 3, "a\x1b[c\x1b[6n\x1b]11;?\a\x1b]52;c;QQ==\a\x1b[?2048h\x1b]52;c;QQ").Paint()
	if text := string(paint); text != string(StripQueries(paint)) || strings.Contains(text, "]52") || strings.Contains(text, "2048") {
		t.Fatalf("paint: %q", paint)
	}
}

func TestQueriesAreAnsweredAndStripped(t *testing.T) {
	for query, want := range map[string]string{
		"\x1b[c":                    "\x1b[?1;2c",
		"\x1b[>c":                   "\x1b[>0;276;0c",
		"\x1b[5n":                   "\x1b[0n",
		"\x1b[6n":                   "\x1b[1;3R",
		"\x1b[18t":                  "\x1b[8;3;10t",
		"\x1b[>0q":                  "\x1bP>|Viewport\x1b\\",
		"\x1b[?2026$p":              "\x1b[?2026;2$y",
		"\x1b[?25$p":                "\x1b[?25;1$y",
		"\x1b[?2048$p":              "\x1b[?2048;0$y",
		"\x1b[4$p":                  "\x1b[4;2$y",
		"\x1b]11;?\a":               "\x1b]11;rgb:0000/0000/0000\a",
		"\x1b]10;?\x1b\\":           "\x1b]10;rgb:e5e5/e5e5/e5e5\x1b\\",
		"\x1b]7501;?\x1b\\":         "\x1b]7501;?\x1b\\",
		"\x1b[?u":                   "",
		"\x1b]52;c;?\a":             "",
		"\x1bP+q544e\x1b\\":         "",
		"\x1b_Gi=31,a=q;AAAA\x1b\\": "",
	} {
		equal(t, "reply", want, string(written(10, 3, "ab").Write(2, time.Time{}, []byte(query))))
		const before, after = "é\x1b[1m\x1b]0;?\x1b\\", "\x1b[22t\x1b[>1ub\x1b["
		equal(t, "stripped", before+after, string(StripQueries([]byte(before+query+after))))
	}
}

func TestResetSendsOnlyWhatIsNeeded(t *testing.T) {
	for output, want := range map[string]string{
		"plain \x1b[31mred\x1b[m":          "",
		"\x1b[?1049h\x1b[?1049l\x1b[m":     "",
		"\x1b[?25l\x1b[?2004h\x1b[1m":      "\x1b[?25h\x1b[?2004l\x1b[m",
		"\x1b[>1u\x1b[?1049h\x1b[>7u":      "\x1b[<1u\x1b[?1049l\x1b[<1u\x1b[m",
		"\x1b[2;5r\x1b[5 q\x1b[>4;2m":      "\x1b7\x1b[r\x1b8\x1b[0 q\x1b[>4m",
		"\x1b]8;;http://a\a\x1b(0\x1b]0;t": "\x18\x1b(B\x1b]8;;\a",
	} {
		var modes Modes
		for _, b := range []byte(output) {
			modes.Scan([]byte{b})
		}
		equal(t, fmt.Sprintf("%q", output), want, string(modes.Reset()))
	}
}
