package ptc

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"viewport/models"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func ledgerOf(text string) *ledger {
	t := parseTrace(strings.NewReader(text), maxEvents)
	return reconcile(t, t.facts().Turns)
}

// describe gives each model call as "turn state model input cost".
func describe(l *ledger) string {
	var calls []string
	for _, call := range l.calls {
		figures, _ := json.Marshal([]any{call.Input, call.Cost})
		calls = append(calls, fmt.Sprintf("%d %s %s %s", call.Turn, call.State, call.Model, figures))
	}
	return strings.Join(calls, "; ")
}

// resealed changes the sample's snapshot, and gives it the hash that PtcRunner would.
func resealed(t *testing.T, text string, change func(snapshot map[string]any)) string {
	first, rest, _ := strings.Cut(text, "\n")
	event := lenient[map[string]any]([]byte(first))
	snapshot := event["data"].(map[string]any)["connector_snapshots"].([]any)[0].(map[string]any)
	change(snapshot)
	delete(snapshot, "provider")
	delete(snapshot, "snapshot_hash")
	snapshot["snapshot_hash"], snapshot["provider"] = hashOf(snapshot), "main"
	line, err := json.Marshal(event)
	if err != nil {
		t.Fatal(err)
	}
	return string(line) + "\n" + rest
}

func TestReconciliation(t *testing.T) {
	ok := sample(t, "ok.trace.jsonl")
	lines := strings.SplitAfter(ok, "\n")
	swap := func(old, with string) string { return strings.Replace(ok, old, with, 1) }
	without := func(i int) string { return strings.Join(slices.Delete(slices.Clone(lines), i, i+1), "") }
	inLine := func(i int, old, with string) string { return swap(lines[i], strings.Replace(lines[i], old, with, 1)) }
	snapshot := string(lenient[struct{ Data started }]([]byte(lines[0])).Data.Snapshots[0])
	const second = "; 2 done mock:mock-1 [1000,0.001]"
	const whole, anonymous = "1 done mock:mock-1 [1000,0.001]" + second, "1 done  [1000,0.001]; 2 done  [1000,0.001]"
	for name, c := range map[string]struct{ text, calls, unavailable string }{
		"whole":             {text: ok, calls: whole},
		"unmatched start":   {text: without(5), calls: "1 started mock:mock-1 [null,null]" + second},
		"microunits":        {text: swap(`"total_cost":0.001`, `"total_cost":{"currency":"USD","microunits":1000}`), calls: whole},
		"other currency":    {text: swap(`"total_cost":0.001`, `"total_cost":{"currency":"SEK","microunits":1000}`), calls: "1 done mock:mock-1 [null,null]" + second},
		"negative count":    {text: swap(`"input":1000`, `"input":-1`), calls: "1 done mock:mock-1 [null,null]" + second},
		"foreign usage key": {text: swap(`"input":1000`, `"input":1000,"audio":1`), calls: "1 done mock:mock-1 [null,null]" + second},
		"no cost":           {text: swap(`,"total_cost":0.001`, ``), calls: "1 done mock:mock-1 [1000,null]" + second},
		"failed call":       {text: inLine(5, `"ok"`, `"error"`), calls: "1 failed mock:mock-1 [null,null]" + second},
		"other stop alone":  {text: without(2), calls: whole},
		"harmless drop":     {text: swap(`"events_dropped":{}`, `"events_dropped":{"workflow-annotation":1}`), calls: whole},

		"bad snapshot hash":    {text: swap(`"snapshot_hash":"3`, `"snapshot_hash":"4`), calls: anonymous},
		"bad acquisition hash": {text: resealed(t, ok, func(s map[string]any) { s["acquisition_identity_hash"] = "0" }), calls: anonymous},
		"altered model":        {text: swap("mock:mock-1", "mock:mock-2"), calls: anonymous},
		"two snapshots":        {text: swap(snapshot, snapshot+","+snapshot), calls: anonymous},
		"foreign snapshot key": {text: resealed(t, ok, func(s map[string]any) { s["extra"] = 1 }), calls: anonymous},
		"config digest": {calls: whole,
			text: resealed(t, ok, func(s map[string]any) { s["installation_config_digest"] = "sha256:" + strings.Repeat("ab", 32) })},

		"doubled id":       {text: strings.ReplaceAll(ok, "capability-9", "capability-4"), unavailable: `"capability-4" was started twice`},
		"doubled other id": {text: strings.ReplaceAll(ok, "capability-8", "capability-3"), unavailable: "twice"},
		"stop alone":       {text: without(4), unavailable: "no matching start"},
		"other alias":      {text: inLine(5, `"main"`, `"spare"`), unavailable: "no matching start"},
		"stopped as other": {text: inLine(5, "llm-request", "search"), unavailable: "as another capability"},
		"no alias":         {text: strings.ReplaceAll(ok, `"alias":"main",`, ""), unavailable: "alias"},
		"overflow":         {text: swap(`"events_dropped":{}`, `"events_dropped":{"$overflow":1}`), unavailable: "dropped"},
		"no start":         {text: without(0), unavailable: "run-started must be the first"},
		"no stop":          {text: without(25), unavailable: "no run-stopped"},
		"after the stop":   {text: ok + lines[3], unavailable: "follows run-stopped"},
		"falling sequence": {text: swap(`"sequence":7`, `"sequence":6`), unavailable: "does not rise"},
		"other run":        {text: inLine(3, `"run_id":"c`, `"run_id":"x`), unavailable: "another run"},
		"local time":       {text: swap(`704Z`, `704+01:00`), unavailable: "UTC"},
		"eighth key":       {text: swap(`"sequence":7`, `"sequence":7,"x":1`), unavailable: "keys"},
		"version 1":        {text: swap(`"schema_version":2`, `"schema_version":1`), unavailable: "version 1"},
		"noise inside":     {text: swap(lines[3], "{oops\n"), unavailable: "Line 4"},
		"endless line":     {text: lines[0] + strings.Repeat("x", maxTraceLine+1), unavailable: "Line 2 of the trace is longer"},
	} {
		l := ledgerOf(c.text)
		if (c.unavailable == "") != (l.unavailable == "") || !strings.Contains(l.unavailable, c.unavailable) {
			t.Errorf("%s: unavailable because %q, want %q", name, l.unavailable, c.unavailable)
		}
		if got := describe(l); c.calls != "" && got != c.calls {
			t.Errorf("%s: calls are %s, want %s", name, got, c.calls)
		}
	}
}

func TestToolCallsLeaveOutInternalCapabilities(t *testing.T) {
	text := strings.ReplaceAll(sample(t, "provider-error.trace.jsonl"), "kernel-llm-provider-failure", "workspace.read")
	var got []string
	for _, use := range ledgerOf(text).uses {
		got = append(got, fmt.Sprint(use.Turn, " ", use.Name, " ", use.Outcome))
	}
	if want := []string{"1 evaluation done", "2 workspace.read failed"}; !slices.Equal(got, want) {
		t.Errorf("tool calls are %q, want %q", got, want)
	}
}

func TestATraceCutAnywhereIsNeverAddedUp(t *testing.T) {
	whole := strings.TrimSpace(sample(t, "ok.trace.jsonl"))
	rapid.Check(t, func(t *rapid.T) {
		cut := whole[:rapid.IntRange(0, len(whole)-1).Draw(t, "length")]
		read := parseTrace(strings.NewReader(cut), maxEvents)
		if ledgerOf(cut).unavailable == "" || len(read.events) < strings.Count(cut, "\n") {
			t.Fatalf("%d events were kept, and the problem is %q", len(read.events), read.problem)
		}
	})
}

func TestEventLimit(t *testing.T) {
	text := sample(t, "ok.trace.jsonl")
	if read := parseTrace(strings.NewReader(text), 26); read.problem != "" {
		t.Errorf("at the limit: %s", read.problem)
	}
	if read := parseTrace(strings.NewReader(text), 25); !strings.Contains(read.problem, "more than 25 events") {
		t.Errorf("past the limit: %q", read.problem)
	}
}

func TestFacts(t *testing.T) {
	facts := parseTrace(strings.NewReader(sample(t, "ok.trace.jsonl")), maxEvents).facts()
	if got := facts.Components[4]; got.ID != "agent.prompt" || !slices.Equal(got.Needs, []string{"kernel"}) {
		t.Errorf("the fifth component is %+v", got)
	}
	if want := []models.TraceTurn{{Number: 1, Kind: "tool-call", EventID: 8}, {Number: 2, Kind: "tool-call", EventID: 19}}; !slices.Equal(facts.Turns, want) {
		t.Errorf("the turns are %v", facts.Turns)
	}
}
