package screen

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// paced returns a recording on a small screen with a pause between its outputs.
func paced(pause int64, outputs ...string) recording {
	r := recording{Options: Options{Cols: 20, Rows: 4, NewlineMode: true}}
	for i, output := range outputs {
		r.Steps = append(r.Steps, step{Millis: int64(i) * pause, Output: output})
	}
	return r
}

func TestReadableText(t *testing.T) {
	const alt, wipe, hide = "\x1b[?1049h", "\x1b[H\x1b[2J\x1b[3J", "\x1b[?25l"
	cases := []struct {
		name string
		in   recording
		want string
	}{
		{"repeats and blanks", paced(0, "y\ny\n\n\ny\ny\ny\n\n"), "y|y|||y|y|y|"},
		{"progress bar", paced(500, " 10%", "\r 50%", "\r100%\nok"), "100%|ok"},
		{"tab written over", paced(0, "a\tb\r\x1b[3Cx"), "a  x    b"},
		{"clear", paced(0, "a\nb\n"+wipe+"a\nb\n"+wipe+"c"), "a|b|a|b|c"},
		{"home and erase", paced(0, "a\n\x1b[H\x1b[Jb"), "a|b"},
		{"full reset", paced(0, "a\n\x1bcb"), "a|b"},
		{"region under a heading", paced(0, "\x1b[2;3r\x1b[2Ha\nb\nc\nd"), "a|b||c|d"},
		{"inline repaint from the top", paced(500, "wait 1\n", "\x1b[A\x1b[Jwait 2\n", "\x1b[A\x1b[Jdone\n"), "done"},
		{"frame taller than the screen", paced(500,
			hide+wipe+"a\nb\nc\nd\ne\n⠋ busy", wipe+"a\nb\nc\nd\ne\n⠙ busy", wipe+"a\nb\nc\nd\ne\nf"), "a|b|c|d|e|f"},
		{"around a full-screen program", paced(500, "$ top\n", alt+"\x1b[Hpage", "\x1b[?1049l$ exit"), "$ top|page|$ exit"},
		{"flood in the alternate buffer", paced(0, alt+"a\nb\nc\nd\ne\nf\ng\nh\ni\nj"), "a|b|c|d|e|f|g|h|i|j"},
		{"ticking line", paced(1000, alt+"ask\nbusy 1s\n", "\x1b[2Hbusy 2s\n", "\x1b[2Hbusy 3s\n", "\x1b[2Hanswer\x1b[K\n"), "ask|answer"},
		{"streamed reply", paced(500, alt+"It\n", "\x1b[HIt is\n", "\x1b[HIt is done\n"), "It is done"},
		{"dialog that stood", paced(500, alt+"ask\nAllow?\n", "\x1b[2Hdone\x1b[K\n"), "ask|Allow?|done"},
		{"flicker", paced(50, alt+"ask\nAllow?\n", "\x1b[2Hdone\x1b[K\n"), "ask|done"},
		{"scrolling under a heading", paced(50, alt+"head\na\nb\nc", "\x1b[2Hb\nc\nd", "\x1b[2Hc\nd\ne"), "head|a|b|c|d|e"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			equal(t, "lines", c.want, strings.Join(texts(allLines(c.in.screen())), "|"))
		})
	}
}

func TestLinesCarryTheirNumberAndEvent(t *testing.T) {
	s := paced(1000, "a\n", "\n", "b", "c\n\n\n").screen()
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	equal(t, "final", []Line{{1, 1, at(0), "a"}, {2, 2, at(1), ""}}, s.TakeLines())
	equal(t, "taken again", []Line(nil), s.TakeLines())
	equal(t, "pending", []Line{{3, 4, at(3), "bc"}, {4, 4, at(3), ""}, {5, 4, at(3), ""}}, s.PendingLines())
}

func TestEndlessLineIsCutAndLosesNothing(t *testing.T) {
	long := strings.Repeat("x", 2*maxLineBytes+100)
	lines := texts(allLines(paced(0, long).screen()))
	if len(lines) != 3 || strings.Join(lines, "") != long {
		t.Fatalf("got %d lines of %d bytes in all", len(lines), len(strings.Join(lines, "")))
	}
}

func TestShrinkingTheAlternateBufferLosesNoText(t *testing.T) {
	r := paced(50, "\x1b[?1049hfirst long line\nsecond\nthird\x1b[H")
	r.Steps = append(r.Steps, step{Millis: 50, Cols: 5, Rows: 2}, step{Millis: 100, Output: "\x1b[2Jnew"})
	equal(t, "lines", []string{"first long line", "second", "third", "new"}, texts(allLines(r.screen())))
}

func TestLinesUnderAFixedHeadingBecomeFinal(t *testing.T) {
	outputs := []string{"\x1b[?1049hheading"}
	for n := range 30 {
		outputs = append(outputs, fmt.Sprintf("\x1b[2Hline %d\nline %d\nline %d", n, n+1, n+2))
	}
	if lines := texts(paced(50, outputs...).screen().TakeLines()); len(lines) < 20 || lines[19] != "line 18" {
		t.Fatalf("final lines: %q", lines)
	}
}
