package screen

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// step is one event: output, or a resize if Cols is set.
type step struct {
	Millis     int64
	Output     string
	Cols, Rows int
}

type recording struct {
	Options
	Steps []step
}

func (r recording) output() (all []byte) {
	for _, st := range r.Steps {
		all = append(all, st.Output...)
	}
	return all
}

// play applies the steps from..to, numbering their events from 1.
func (r recording) play(s *Screen, from, to int) *Screen {
	for i := from; i < to; i++ {
		if st := r.Steps[i]; st.Cols > 0 {
			s.Resize(int64(i+1), time.UnixMilli(st.Millis), st.Cols, st.Rows)
		} else {
			s.Write(int64(i+1), time.UnixMilli(st.Millis), []byte(st.Output))
		}
	}
	return s
}

func (r recording) screen() *Screen { return r.play(New(r.Options), 0, len(r.Steps)) }

func gunzip(t testing.TB, name string) *gzip.Reader {
	t.Helper()
	f, err := os.Open("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	z, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func loadCast(t testing.TB, name string) recording {
	t.Helper()
	decoder := json.NewDecoder(gunzip(t, name+".cast.gz"))
	var header struct{ Width, Height int }
	if err := decoder.Decode(&header); err != nil {
		t.Fatal(err)
	}
	r := recording{Options: Options{Cols: header.Width, Rows: header.Height}}
	for decoder.More() {
		var seconds float64
		var kind, text string
		if err := decoder.Decode(&[]any{&seconds, &kind, &text}); err != nil {
			t.Fatal(err)
		}
		if kind == "o" {
			r.Steps = append(r.Steps, step{Millis: int64(seconds * 1000), Output: text})
		}
	}
	return r
}

func allLines(s *Screen) []Line { return append(s.TakeLines(), s.PendingLines()...) }

func texts(lines []Line) (out []string) {
	for _, l := range lines {
		out = append(out, l.Text)
	}
	return out
}

func equal(t interface {
	Helper()
	Fatalf(string, ...any)
}, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func TestAgentTranscriptsHoldTheConversationOnceAndInOrder(t *testing.T) {
	tools := map[string][3]string{
		"claude": {"Write(greet.py)", "Update(main.py)", "Update(greet.py)"},
		"codex":  {"Added greet.py (+2", "Edited main.py", "Edited greet.py"},
		"gemini": {"WriteFile  greet.py", "Edit  main.py", "Edit  greet.py"},
	}
	for agent, tool := range tools {
		t.Run(agent, func(t *testing.T) {
			want := []string{
				"Add a greeting helper.", "Use it in main.py and note it in the changelog.",
				"I will add the helper first.", tool[0], "Now I will call it from main.", tool[1], "Recording the change.",
				"Added greet.py, used it in main.py and updated the changelog.",
				"Make it friendlier.", tool[2], "The greeting is friendlier now.",
			}
			spinners := []string{"Onioning", "Working (", "Thinking", "esc to interrupt"}
			var got []string
			for _, line := range texts(allLines(loadCast(t, agent).screen())) {
				for _, phrase := range slices.Concat(want, spinners) {
					if strings.Contains(line, phrase) {
						got = append(got, phrase)
					}
				}
			}
			equal(t, "phrases", want, got)
		})
	}
}

func TestARecordingPrintedAllAtOnceKeepsItsPromptsAndAnswers(t *testing.T) {
	for _, agent := range []string{"claude", "codex", "gemini"} {
		r := loadCast(t, agent)
		r.Steps = []step{{Output: string(r.output())}}
		text := strings.Join(texts(allLines(r.screen())), "\n")
		for _, phrase := range []string{"Add a greeting helper.", "and updated the changelog.", "Make it friendlier.", "is friendlier now."} {
			equal(t, agent+": "+phrase, 1, strings.Count(text, phrase))
		}
	}
}

func TestPagingBackAndForthInLessGivesEachLineOnce(t *testing.T) {
	var got, want []string
	for _, line := range texts(allLines(loadCast(t, "less").screen())) {
		if _, note, ok := strings.Cut(line, "# note "); ok {
			got = append(got, note)
		}
	}
	for n := 1; n <= 40; n++ {
		want = append(want, strconv.Itoa(n))
	}
	equal(t, "notes", want, got)
}

// The frames are what @xterm/headless 6 with Unicode 11 widths shows after that many output events.
func TestRecordingsLookAsInXtermJS(t *testing.T) {
	var frames []struct {
		Name                 string
		Events               int
		Rows                 []string
		CursorRow, CursorCol int
	}
	if err := json.NewDecoder(gunzip(t, "xterm-frames.json.gz")).Decode(&frames); err != nil || len(frames) == 0 {
		t.Fatalf("read %d frames: %v", len(frames), err)
	}
	for _, f := range frames {
		r := loadCast(t, f.Name)
		s := r.play(New(r.Options), 0, f.Events)
		for _, v := range []View{s.View(), repainted(s).View()} {
			equal(t, f.Name+" rows", f.Rows, v.Rows)
			equal(t, f.Name+" cursor", []int{f.CursorRow, f.CursorCol}, []int{v.CursorRow, v.CursorCol})
		}
	}
}

func TestRecordingsSurviveCheckpoints(t *testing.T) {
	for _, name := range []string{"claude", "codex", "gemini", "vim", "less"} {
		r := loadCast(t, name)
		s := New(r.Options)
		for i := range r.Steps {
			s = restored(t, r.play(s, i, i+1))
		}
		equal(t, name, allLines(r.screen()), allLines(s))
	}
}

// The file was written after 80 events of the recording, and stands for the checkpoints in users' data folders.
func TestVersion1CheckpointStillRestores(t *testing.T) {
	data, err := io.ReadAll(gunzip(t, "checkpoint-v1.gz"))
	if err != nil {
		t.Fatal(err)
	}
	s, err := Restore(data)
	if err != nil {
		t.Fatal(err)
	}
	r := loadCast(t, "claude")
	equal(t, "paint", string(r.play(New(r.Options), 0, 80).Paint()), string(s.Paint()))
	equal(t, "lines", allLines(r.screen()), allLines(r.play(s, 80, len(r.Steps))))
}

func TestRestoreNamesWhatIsWrong(t *testing.T) {
	good := New(Options{Cols: 80, Rows: 24}).Checkpoint()
	for want, data := range map[string][]byte{
		"cut short": nil,
		"version 9": append([]byte{9}, good[1:]...),
		"damaged":   good[:len(good)-1],
	} {
		if _, err := Restore(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
