package diff

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"pgregory.net/rapid"
)

// compare aligns two texts by the hunks that git finds.
func compare(t rapid.TB, dir, name, before, after string) *File {
	for side, content := range map[string]string{"a": before, "b": after} {
		if err := os.WriteFile(filepath.Join(dir, side), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	git := exec.Command("git", "diff", "--no-index", "a", "b")
	git.Dir, git.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	patch, _ := git.Output() // it exits 1 when they differ
	files, _, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil || (len(files) == 0) != (before == after) {
		t.Fatalf("git diff gave %q: %v", patch, err)
	}
	var hunks []*gitdiff.TextFragment
	if len(files) > 0 {
		hunks = files[0].TextFragments
	}
	return New(name, name, []byte(before), []byte(after), hunks)
}

// unfoldAll follows every gap and every rest, as a reader can.
func unfoldAll(t rapid.TB, f *File, req Request) (lines []Line) {
	part, count := f.Part(req), 0
	for _, block := range part.Blocks {
		lines, count = append(lines, block.Lines...), count+len(block.Lines)
		if gap := block.Gap.Range; gap.Len() > 0 {
			lines = append(lines, unfoldAll(t, f, Request{Within: gap, Reveal: gap})...)
		}
	}
	if count > partLines {
		t.Fatalf("a part has %d lines", count)
	}
	if part.Rest.Len() > 0 {
		lines = append(lines, unfoldAll(t, f, Request{Within: part.Rest})...)
	}
	return lines
}

func written(line Line, write func(Span) string) (text string) {
	for _, span := range line.Spans {
		text += write(span)
	}
	return text
}

func TestPartsAddUpToBothSides(t *testing.T) {
	dir := t.TempDir()
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"x := f(1)\n", "x := g(1, \"é\")\n", "\n", "/* 注\n", "*/ caf\xe9\r\n", "\t`\u202e\n", "tail", strings.Repeat("same\n", 9), strings.Repeat("long\n", 520),
	}), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		shared := strings.Join(pieces.Draw(t, "shared"), "")
		before := strings.Join(pieces.Draw(t, "before"), "") + shared + strings.Join(pieces.Draw(t, "before"), "")
		after := strings.Join(pieces.Draw(t, "after"), "") + shared + strings.Join(pieces.Draw(t, "after"), "")
		var got [2][]string
		for _, line := range unfoldAll(t, compare(t, dir, "a.go", before, after), Request{}) {
			for side, number := range []int{line.Old, line.New} {
				if number > 0 {
					got[side] = append(got[side], fmt.Sprint(number, " ", written(line, func(s Span) string { return s.Text })))
				}
			}
		}
		for side, content := range []string{before, after} {
			var want []string
			for line := range strings.Lines(content) {
				want = append(want, fmt.Sprint(len(want)+1, " ", Visible(strings.TrimRight(line, "\r\n"))))
			}
			if !slices.Equal(got[side], want) {
				t.Fatalf("side %d reads %q, not %q", side, got[side], want)
			}
		}
	})
}

func TestChangedLinesArePairedAndTheirWordsMarked(t *testing.T) {
	f := compare(t, t.TempDir(), "a.txt", "total = sum(items)\nunrelated\nsay(\"你好世界\")\n", "check()\ntotal = sum(items) + sales tax\nsay(\"你好朋友\")\n")
	var got []string
	for _, line := range unfoldAll(t, f, Request{}) {
		got = append(got, fmt.Sprint(line.Row, " ", written(line, func(s Span) string {
			if s.Changed {
				return "[" + s.Text + "]"
			}
			return s.Text
		})))
	}
	want := []string{"2 total = sum(items)", "3 unrelated", `4 say("你好[世界]")`, "1 check()", "2 total = sum(items)[ + sales tax]", `4 say("你好[朋友]")`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSyntaxIsFoundWhereverTheChangeIs(t *testing.T) {
	for name, c := range map[string]struct {
		above, line, text string
		class             Class
	}{
		"inside.go": {"/* caf\xe9\n" + strings.Repeat("words\n", 20), "func here\n*/\n", "func here", Comment},
		"far.go":    {strings.Repeat("// a line of filler\n", headBytes/10), "func f() {}\n", "func", Keyword},
		"a.py":      {"", "x = 'text'\n", "'text'", Literal},
		"a.tsx":     {"", "const a = <b/>\n", "const", Keyword},
		"a.unknown": {"", "func f() {}\n", "func f() {}", Plain},
	} {
		part := compare(t, t.TempDir(), name, c.above, c.above+c.line).Part(Request{})
		spans := part.Blocks[len(part.Blocks)-1].Lines[0].Spans
		if !slices.Contains(spans, Span{Text: c.text, Class: c.class}) {
			t.Errorf("%s: got %v", name, spans)
		}
	}
}

func TestCommentedLineIsNotFoldedAway(t *testing.T) {
	same := strings.Repeat("same\n", 50)
	part := compare(t, t.TempDir(), "a", same, same+"more\n").Part(Request{Pinned: []Place{{Line: 20}}})
	if lines := part.Blocks[1].Lines; len(lines) != 7 || lines[3].New != 20 {
		t.Errorf("got %v", lines)
	}
}
