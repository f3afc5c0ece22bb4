package evidence

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"viewport/models"
	"viewport/runner/record"
)

func emptyDB(t *testing.T) *models.DB {
	db, err := models.Open(filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func TestWindowsDoNotDependOnBlocks(t *testing.T) {
	db := emptyDB(t)
	rapid.Check(t, func(t *rapid.T) {
		check := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		check(db.DeleteRun("run"))
		check(db.CreateRun(&models.Run{ID: "run", EnvKeys: []string{}}))
		lines := rapid.SliceOfN(rapid.StringMatching(`[ab\t]{0,3}`), 1, 30).Draw(t, "lines")
		var blocks []*record.Block
		var events []int64
		for i, event := 0, int64(1); i < len(lines); i++ {
			if i == 0 || rapid.Bool().Draw(t, "new block") {
				blocks = append(blocks, &record.Block{})
			}
			event += rapid.Int64Range(0, 2).Draw(t, "event step")
			events = append(events, event)
			blocks[len(blocks)-1].Add(int64(i+1), event, time.Now(), lines[i])
		}
		// Blocks may be stored after the unstored ones were taken, so the two can overlap.
		unstored := rapid.IntRange(0, len(blocks)).Draw(t, "first unstored")
		for _, block := range blocks[:rapid.IntRange(unstored, len(blocks)).Draw(t, "stored")] {
			check(db.AddLineBlock(block.Pack("run")))
		}
		text, count := &record.Text{DB: db, RunID: "run", Unstored: blocks[unstored:]}, int64(len(lines))

		line := rapid.Int64Range(1, count).Draw(t, "line")
		toLine, margin := rapid.Int64Range(line, count+2).Draw(t, "to line"), rapid.Int64Range(0, 9).Draw(t, "margin")
		window, err := ReadWindow(text, Span{line, toLine}, margin, margin)
		check(err)
		if want := strings.Join(lines[max(line-margin, 1)-1:min(toLine+margin, count)], "\n"); window.Text() != want || window.Clipped {
			t.Fatalf("the window is %q, clipped %v; want %q", window.Text(), window.Clipped, want)
		}

		from := rapid.Int64Range(1, events[count-1]+1).Draw(t, "from event")
		to := from + rapid.Int64Range(0, 9).Draw(t, "events")
		want := Span{1, 1}
		for i, event := range events {
			if n := int64(i + 1); event < from || event <= to && (i == 0 || events[i-1] < from) {
				want = Span{n, n}
			} else if event <= to {
				want.ToLine = n
			}
		}
		got, err := SpanOfEvents(text, from, to)
		if check(err); got != want {
			t.Fatalf("events %d to %d of %v give lines %v, want %v", from, to, events, got, want)
		}
	})
}

func TestLocateFindsTheNearestLinesWhateverTheWrapping(t *testing.T) {
	var block record.Block
	block.AddText(1, "FAIL\n\ta long line\nnext\n\nFAIL\nok\nok\nok\nok\nFAIL\n")
	text := &record.Text{DB: emptyDB(t), Unstored: []*record.Block{&block}}
	for _, c := range []struct {
		quotation string
		near      int64
		want      Span
	}{
		{"FAIL", 10, Span{10, 10}}, {"FAIL", 6, Span{5, 5}}, {"FAIL", 8, Span{10, 10}}, {"FAIL", 2, Span{1, 1}},
		{"        a lo\nng line\nnext\n", 10, Span{2, 3}}, {"absent", 5, Span{}}, {" \n", 5, Span{}},
	} {
		if got, err := Locate(text, c.quotation, c.near, 20); got != c.want || err != nil {
			t.Errorf("%q near %d: got %v, %v; want %v", c.quotation, c.near, got, err, c.want)
		}
	}
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	m.Run()
}
