package evidence

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"viewport/runner/record"
)

// scanned gives each line a block of its own, the hardest case for what spans lines.
func scanned(text string) (scan Scan) {
	for i, line := range strings.Split(text, "\n") {
		var block record.Block
		block.Add(int64(i+1), 1, time.Time{}, line)
		scan.Add(&block)
	}
	return scan
}

func listed(signals []Signal) (list []string) {
	for _, signal := range signals {
		list = append(list, fmt.Sprint(signal.Line, " ", signal.Text))
	}
	return list
}

func TestMarkers(t *testing.T) {
	scan := scanned(`a <b> <  viewport:milestone   name = "tests > lint"  / > <viewport:result status='ok'/>
│ <viewport:note text="wrapped &amp; │
│ boxed, 3 errors"/>                 │
<viewport:note text="never closed
<viewport:milestone name="tests >
  lint"/><viewport:result status="fail"/>
<viewport:other name="x"/> <viewport:result status="ok" by="me">`)
	got := [][]string{listed(scan.Milestones), listed(scan.Notes), listed(scan.Results), listed(scan.Errors)}
	if diff := cmp.Diff([][]string{{"1 tests > lint"}, {"2 wrapped & boxed, 3 errors"}, {"6 fail", "7 ok"}, nil}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAMarkerIsFoundOnceWhereverItWraps(t *testing.T) {
	const marker = `<viewport:milestone name="schema migrated"/>`
	rapid.Check(t, func(t *rapid.T) {
		text := ""
		for _, cut := range rapid.SliceOfN(rapid.IntRange(0, len(marker)), 1, 4).Draw(t, "cuts") {
			text += "● " + marker[:cut] + "\n  " + marker[cut:] + "\n"
		}
		if found := scanned(text).Milestones; len(found) != 1 || squeeze(found[0].Name) != "schemamigrated" {
			t.Fatal(found)
		}
	})
}

func TestErrorLines(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"error: no such module", "--- FAIL: TestCart (0.00s)", "TypeError: x is undefined", "panic: nil map", "0 warnings, 10 errors",
			"Traceback (most recent call last):", "error[E0308]: mismatched types", "a.ts(3,1): error TS2304: Cannot find", "npm ERR! code 1",
			"12:00:00 ERROR lost", "level=error msg=lost", "sh: x: command not found", "0 errors, 1 failed", "Build failed", "Errors: 2",
			"Error: no such file", "java.lang.NullPointerException: x", "fatal: not a git repository", "make: *** [all] Error 2", "Error: 0 is not a size",
		},
		false: {
			"0 errors", "Found 0 errors.", "12 passed, 0 failed", "Errors: 0, Failures: 0", "no errors found", "0 ERRORS", "failed=0", "0 tests failed",
			"I added error handling.", "edited src/error.go:", "if err != nil {", `{"error": null}`, "gcc -Werror", "ℹ fail 0", "0 Error(s)", "step 2 error handling",
		},
	} {
		for _, line := range lines {
			if got := scanned(line).ErrorLines == 1; got != want {
				t.Errorf("%q: got %v", line, got)
			}
		}
	}
}

func TestManyErrorsKeepTheFirstAndTheLast(t *testing.T) {
	scan := scanned(strings.Repeat("error: again\n", 999) + "error: last")
	if len(scan.Errors) != MaxSignals || scan.ErrorLines != 1000 || scan.Errors[0].Line != 1 || scan.Errors[MaxSignals-1].Line != 1000 {
		t.Error(scan.ErrorLines, listed(scan.Errors))
	}
}

func TestFilePaths(t *testing.T) {
	scan := scanned("Write(greet.py) at src/app.ts:12:3, e.g. v1.2.3 or res.json()...\nhttps://example.com/a.html src/app.ts and /etc/app.conf.\n" +
		"origin https://bob:S3cretPass@git.example.com/org/repo.git")
	if diff := cmp.Diff([]string{"1 greet.py", "1 src/app.ts", "2 /etc/app.conf"}, listed(scan.Files)); diff != "" {
		t.Error(diff)
	}
}

func TestIdleGapsLieBetweenOutput(t *testing.T) {
	var activity Activity
	for i, second := range []int64{0, 29, 40, 74, 75} {
		kind := record.Output
		if second == 40 {
			kind = record.Input
		}
		activity.Add(record.Event{ID: int64(i + 1), Type: kind, At: time.Unix(second, 0)})
	}
	if diff := cmp.Diff([]Signal{{Text: "No output for 45s", EventID: 2, At: time.Unix(29, 0), DurationMs: 45000}}, activity.IdleGaps); diff != "" {
		t.Error(diff)
	}
}
