package ptc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"viewport/runner/feed"
)

func written(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ptc-project.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestProjectFilesThatAreRefused(t *testing.T) {
	const start = `{"kind":"ptc-project","version":1,"application":{"path":"ptc.json"}`
	for text, want := range map[string]string{
		`{"name":"shop"}`:                                      `"kind": "ptc-project"`,
		``:                                                     `application.path`,
		`{"kind":"ptc-project","version":2}`:                   `"version": 1`,
		start + `,"viewer":{"secret":true}}`:                   `the key "secret" is unknown`,
		start + `,"viewer":{"port":70000}}`:                    "viewer.port",
		start + `,"viewer":{"private":"yes"}}`:                 "cannot be a string",
		start + `,"artifacts":{"root":"../x"}}`:                "artifacts.root",
		start + `,"host":{"path":"/etc/hosts"}}`:               "host.path",
		start + `,"artifacts":{"root":"x","inspection":true}}`: "needs artifacts.trace",
	} {
		if _, err := Load(written(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestExchangesPageWithTheirAnswers(t *testing.T) {
	// All requests come before any answer, as parallel calls give them.
	var text strings.Builder
	const calls = 2*itemsAtOnce + 1
	for _, kind := range []string{"input", "output"} {
		for i := range calls {
			fmt.Fprintf(&text, `{"schema_version":7,"run_id":"r","record_type":"capability-%s","correlation":{"capability_id":"%d"},`+
				`"payload":{"name":"llm-request","arguments":%[2]d,"result":%[2]d}}`+"\n", kind, i)
		}
	}
	path, seen := written(t, text.String()), 0
	for cursor := "0"; cursor != ""; {
		found, err := readItems(path, "r", "capability-input", cursor)
		if err != nil || found.Problem != "" || len(found.Items) > itemsAtOnce {
			t.Fatal(found, err)
		}
		for _, item := range found.Items {
			if want := fmt.Sprint(seen); string(item.Request) != want || string(item.Response) != want {
				t.Fatalf("item %d is %+v", seen, item)
			}
			seen++
		}
		cursor = string(found.NextCursor)
	}
	if seen != calls {
		t.Errorf("%d of %d exchanges were given", seen, calls)
	}
	if found, _ := readItems(path, "another", "capability-input", ""); len(found.Items) > 0 || found.Problem == "" {
		t.Errorf("another run's file gave %+v", found)
	}
}

func TestLiveKeepsTheNewestWithinItsLimits(t *testing.T) {
	live := &Live{feed: &feed.Feed{}}
	report := func(id, phase string, seq int) {
		if err := live.Report(id, fmt.Appendf(nil, `{"phase":%q,"seq":%d}`, phase, seq)); err != nil {
			t.Fatal(err)
		}
	}
	report("long", "running", 5)
	report("long", "running", 4)
	for i := range 20 {
		report(fmt.Sprint("short", i), "ok", 1)
	}
	report("short19", "running", 2)
	runs := live.Runs()
	if last := runs[len(runs)-1]; len(runs) != maxEnded+1 || runs[0].RunID != "short19" || !runs[0].Ended() || last.RunID != "long" || last.Seq != 5 {
		t.Fatalf("%d runs, from %+v to %+v", len(runs), runs[0], last)
	}
	for i := range 100 {
		report(fmt.Sprint("busy", i), "running", 1)
		report("long", "running", 6+i)
	}
	if runs = live.Runs(); len(runs) != maxLive || !slices.ContainsFunc(runs, func(f *Frame) bool { return f.RunID == "long" }) {
		t.Errorf("%d runs are kept, the oldest being %s", len(runs), runs[len(runs)-1].RunID)
	}
	quiet := *runs[0]
	if quiet.lastSeen = quiet.lastSeen.Add(-2 * silence); !quiet.Silent() {
		t.Error("a run that stopped reporting passes for running")
	}
}
