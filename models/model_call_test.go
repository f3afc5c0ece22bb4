package models

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestTalliesEqualTheCallsHoweverTheyAreRepeated(t *testing.T) {
	db, err := Open(filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		runs := []string{"a", "b"}
		for _, id := range runs {
			must(db.CreateRun(&Run{ID: id, EnvKeys: []string{}}))
			defer func() { must(db.DeleteRun(id)) }()
		}
		kept := map[string]ModelCall{}
		for range rapid.IntRange(1, 20).Draw(t, "reports") {
			call := ModelCall{
				RunID: rapid.SampledFrom(runs).Draw(t, "run"), Scope: "agent", Key: fmt.Sprint(rapid.IntRange(0, 5).Draw(t, "key")), At: Now(),
				Model:   rapid.SampledFrom([]Optional{"", "m"}).Draw(t, "model"),
				State:   rapid.SampledFrom([]ModelCallState{ModelStarted, ModelDone, ModelFailed}).Draw(t, "state"),
				Figures: Figures{Input: rapid.Ptr(rapid.Int64Range(0, 1000), true).Draw(t, "input")},
			}
			must(db.SaveModelCalls([]ModelCall{call}))
			if old, ok := kept[call.Key]; !ok || old.RunID == call.RunID && (old.State == ModelStarted || call.State != ModelStarted) {
				kept[call.Key] = call
			}
		}
		type sum struct{ Calls, Input int64 }
		add := func(to map[string]sum, run string, model Optional, state ModelCallState, calls int64, input *int64) {
			key := fmt.Sprint(run, "/", model, "/", state, "/", input == nil)
			s := to[key]
			if s.Calls += calls; input != nil {
				s.Input += *input
			}
			to[key] = s
		}
		got, want := map[string]sum{}, map[string]sum{}
		for _, call := range kept {
			add(want, call.RunID, call.Model, call.State, 1, call.Input)
		}
		for _, run := range runs {
			tallies, err := db.RunTallies(run)
			must(err)
			for _, tally := range tallies {
				add(got, run, tally.Model, tally.State, tally.Calls, tally.Input)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}
