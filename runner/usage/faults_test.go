package usage

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"viewport/models"
)

func TestAFaultyTranscriptIsNamedAndWhatCanBeReadCounts(t *testing.T) {
	one, two := reply("a", second(1), 1), reply("b", second(2), 2)
	text := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o600) }
	}
	for name, c := range map[string]struct {
		make           func(path string) error
		totals, reason string
	}{
		"half-written":    {text(one + two[:40]), "partial [1,10,1,null,null]", "ends in the middle of a line"},
		"damaged":         {text(one[:40] + "\n" + two), "partial [1,10,2,null,null]", "has 1 line that could not be read"},
		"empty":           {text(""), "unavailable", "recorded no model call"},
		"unknown version": {text(`{"v":9,"kind":"reply","tokens":[1,2]}` + "\n"), "unavailable", "format that Viewport does not know"},
		"renamed counts":  {text(strings.ReplaceAll(one, "_tokens", "")), "partial [1,null,null,null,null]", "gave no count of tokens"},
		"absurd counts":   {text(strings.Replace(one, ":10,", ":-5,", 1) + strings.Replace(two, ":10,", `:"x",`, 1)), "partial [2,null,3,null,null]", "2 model calls gave no count"},
		"no time":         {text(strings.Replace(one, "timestamp", "when", 1)), "unavailable", "could not be read"},
		"failed request":  {text(one + `{"type":"assistant","isApiErrorMessage":true,"timestamp":"2027-01-02T10:28:03Z"}` + "\n"), "partial [1,10,1,null,null]", "request to the model failed"},
		"missing":         {func(string) error { return nil }, "unavailable", "is missing"},
		"FIFO":            {func(path string) error { return syscall.Mkfifo(path, 0o600) }, "unavailable", "not a regular file"},
		"device":          {func(path string) error { return os.Symlink("/dev/zero", path) }, "unavailable", "not a regular file"},
		"folder":          {func(path string) error { return os.Mkdir(path, 0o700) }, "unavailable", "not a regular file"},
		"a line of 100 MB": {func(path string) error {
			file, err := os.Create(path)
			if err == nil {
				_, err = file.WriteAt([]byte("\n"+two), 100<<20)
				file.Close()
			}
			return err
		}, "partial [1,10,2,null,null]", "has 1 line that could not be read"},
	} {
		t.Run(name, func(t *testing.T) {
			run := newRig(t).start("r", "claude", second(0))
			path := filepath.Join(run.home, "s.jsonl")
			must(t, c.make(path))
			run.answered(second(0), path)
			run.step()
			s := run.end(second(9))
			want(t, "totals", totals(s), c.totals)
			wantReason(t, s, c.reason)
		})
	}
}

func TestATranscriptThatIsCutShortKeepsWhatWasRead(t *testing.T) {
	run := newRig(t).start("r", "claude", second(0))
	path := run.write("s.jsonl", reply("a", second(1), 1)+reply("b", second(2), 2))
	run.answered(second(0), path)
	run.step()
	must(t, os.WriteFile(path, []byte(reply("a", second(1), 1)+reply("c", second(3), 4)+reply("d", second(3), 8)), 0o600))
	s := run.end(second(9))
	want(t, "totals", totals(s), "partial [4,40,15,null,null]")
	wantReason(t, s, "cut short or rewritten")
}

func TestReadingStopsAtTheRunsLimit(t *testing.T) {
	run := newRig(t).start("r", "claude", second(0))
	run.answered(second(0), run.write("s.jsonl", reply("a", second(1), 1)+reply("b", second(2), 2)))
	must(t, run.db.SaveTranscript(&models.Transcript{RunID: "r", Path: run.home + "/earlier", Position: maxBytes - 200}))
	s := run.end(second(9))
	want(t, "totals", totals(s), "partial [1,10,1,null,null]")
	wantReason(t, s, "larger than 4 GB")
}
