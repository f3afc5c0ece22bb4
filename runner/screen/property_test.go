package screen

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func pieces() []string {
	all := []string{
		"a", "hello", "wor ld", "0123456789abc", "世", "界x", "e\u0301", "🎉", "❤️", "\xff", "\xe4\xb8", "\x9b",
		"\r", "\n", "\r\n", "one\r\ntwo\r\n", "\b", "\t", "\x0e", "\x0f", "\x18", "\x1b", "\x1b[", "\x1b[1\n;2H",
		"\x1b7", "\x1b8", "\x1bM", "\x1bD", "\x1bE", "\x1bH", "\x1bc", "\x1b=", "\x1b(0", "\x1b(B", "\x1b)0",
		"\x1b]0;t✳\a", "\x1b]2;u\x1b\\", "\x1b]11;?\a", "\x1bP$qm\x1b\\", "\x1b_Gé\x1b\\",
	}
	for csi := range strings.FieldsSeq(`A 2A B 3B C 4C 2D E F 5G 99G H 2;3H 9;20H 3d J 1J 2J 3J K 1K 2K L 2L M 2M P 3P @ 3@ X 4X
		S 2S T 3b 2;4r 1;3r r g 3g I Z s u 4h 4l 20h 20l !p 6n m 1;31m 44m 38;5;200m 48:2::1:2:3m 4:3m 7m 22m >1u <u =3u >4;2m
		?6h ?6l ?7l ?7h ?25l ?25h ?47h ?47l ?1049h ?1049h ?1049l ?1002h ?1006h ?2004h ?2026h ?2026l`) {
		all = append(all, "\x1b["+csi)
	}
	return all
}

func drawRecording(t *rapid.T) recording {
	cols, rows, piece := rapid.IntRange(2, 12), rapid.IntRange(1, 6), rapid.SampledFrom(pieces())
	r := recording{Options: Options{Cols: cols.Draw(t, "cols"), Rows: rows.Draw(t, "rows")}}
	var millis int64
	for range rapid.IntRange(1, 12).Draw(t, "steps") {
		millis += rapid.SampledFrom([]int64{0, 1, 20, 500}).Draw(t, "pause")
		st := step{Millis: millis}
		if rapid.IntRange(0, 7).Draw(t, "kind") == 7 {
			st.Cols, st.Rows = cols.Draw(t, "cols"), rows.Draw(t, "rows")
		} else {
			st.Output = strings.Join(rapid.SliceOfN(piece, 1, 12).Draw(t, "output"), "")
		}
		r.Steps = append(r.Steps, st)
	}
	return r
}

func restored(t interface{ Fatal(...any) }, s *Screen) *Screen {
	s, err := Restore(s.Checkpoint())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func repainted(s *Screen) *Screen {
	fresh := New(Options{Cols: s.Cols, Rows: s.Rows})
	fresh.Write(1, time.Time{}, s.Paint())
	return fresh
}

// looks describes all that a viewer could tell apart, now or after more output.
func looks(s *Screen) []string {
	w := s.Switches
	w.Flipped &^= modeSync
	out := []string{fmt.Sprintf("%+v %+v %v %q %q", w, s.Cursor, s.Tabs, s.Title, s.lexer.held)}
	for _, b := range []*buffer{&s.Main, s.buffer()} {
		out = append(out, fmt.Sprintf("region %d-%d, saved %+v", b.Top, b.Bottom, b.Saved))
		for y, r := range b.Rows {
			p := painter{}
			p.cells(r, 0, s.Cols)
			out = append(out, fmt.Sprintf("%q %v", p.out, y > 0 && r.Wrapped))
		}
	}
	return out
}

func TestSplittingWritesAndReadingChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRecording(t)
		split := New(r.Options)
		var lines []Line
		for i, st := range r.Steps {
			if st.Cols > 0 {
				r.play(split, i, i+1)
			}
			for _, b := range []byte(st.Output) {
				split.Write(int64(i+1), time.UnixMilli(st.Millis), []byte{b})
				split.PendingLines()
				lines = append(lines, split.TakeLines()...)
			}
		}
		whole := r.screen()
		equal(t, "screen", looks(whole), looks(split))
		equal(t, "lines", allLines(whole), append(lines, allLines(split)...))
	})
}

func TestRestoringGoesOnLikeTheOriginal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRecording(t)
		cut := rapid.IntRange(0, len(r.Steps)).Draw(t, "cut")
		whole, resumed := r.screen(), r.play(restored(t, r.play(New(r.Options), 0, cut)), cut, len(r.Steps))
		equal(t, "paint", string(whole.Paint()), string(resumed.Paint()))
		equal(t, "lines", allLines(whole), allLines(resumed))
	})
}

func TestPaintReproducesTheScreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawRecording(t).screen()
		equal(t, "screen", looks(s), looks(repainted(s)))
	})
}

func TestResetUndoesEverySwitch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRecording(t)
		var modes Modes
		for _, st := range r.Steps {
			modes.Scan([]byte(st.Output))
		}
		s := r.screen()
		s.Write(99, time.Time{}, modes.Reset())
		equal(t, "switches", fmt.Sprint(switches{}), fmt.Sprint(s.Switches))
		equal(t, "pen and region", []int{0, 0, s.Rows - 1}, []int{int(s.Cursor.Pen), s.Main.Top, s.Main.Bottom})
	})
}

func TestPlainLinesComeOutAsTheyWentInAtAnySize(t *testing.T) {
	line := rapid.StringMatching(`([a-c世 \t]{0,30}[x界])?`)
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(line, 1, 20).Draw(t, "lines")
		cols, rows := rapid.IntRange(2, 30), rapid.IntRange(1, 6)
		s := New(Options{Cols: cols.Draw(t, "cols"), Rows: rows.Draw(t, "rows"), NewlineMode: true})
		for i, text := range want {
			s.Write(int64(i), time.Time{}, []byte(text+"\n"))
			if rapid.Bool().Draw(t, "resize") {
				s.Resize(int64(i), time.Time{}, cols.Draw(t, "cols"), rows.Draw(t, "rows"))
			}
		}
		equal(t, "lines", want, texts(allLines(s)))
	})
}

func FuzzScreen(f *testing.F) {
	f.Add([]byte(strings.Join(pieces(), "")), uint8(9), uint8(4))
	f.Add([]byte("x\x1b[99999999999999999999b\x1b[65535S\x1b[65535@\x1b[38;2m\x1b[38:5m"), uint8(0), uint8(0))
	f.Add([]byte("\x1b[?1049ha\tb世\x1b["+strings.Repeat("1;", 40)+"m\x1b]52;c;"+strings.Repeat("A", 5000)), uint8(3), uint8(200))
	f.Fuzz(func(t *testing.T, data []byte, cols, rows uint8) {
		half := len(data) / 2
		s := New(Options{Cols: int(cols % 32), Rows: int(rows % 8)})
		s.Write(1, time.UnixMilli(0), data[:half])
		s.Resize(2, time.UnixMilli(500), int(cols/8), int(rows/32))
		resumed := restored(t, s)
		for _, s := range []*Screen{s, resumed} {
			s.Write(3, time.UnixMilli(1000), data[half:])
			s.Styled()
		}
		equal(t, "paint", string(s.Paint()), string(resumed.Paint()))
		equal(t, "lines", allLines(s), allLines(resumed))
		equal(t, "rows", s.View().Rows, repainted(s).View().Rows)
		var modes Modes
		modes.Scan(StripQueries(data))
	})
}
