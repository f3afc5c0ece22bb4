package main

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"viewport/models"
	"viewport/runner/client"
	"viewport/runner/usage"
)

func (r testRun) statement() usage.Statement {
	return decode[usage.Statement](r.t, r.ok("GET", r.api("/usage"), nil))
}

type envelopeRow struct {
	Model      string `json:"resolved_model"`
	Calls      int64
	Successful int64 `json:"successful_calls"`
	Missing    int64 `json:"missing_usage_calls"`
	Usage      struct {
		Input, Output *int64
		CacheRead     *int64   `json:"cache_read"`
		CacheWrite    *int64   `json:"cache_creation"`
		Cost          *float64 `json:"total_cost"`
	}
}

func asEnvelopeRow(model string, sum usage.Sum) envelopeRow {
	row := envelopeRow{Model: model, Calls: sum.Calls, Successful: sum.Calls - sum.Failed - sum.Unended, Missing: sum.Unended + sum.Unmeasured}
	row.Usage.Input, row.Usage.Output, row.Usage.Cost = sum.Input, sum.Output, sum.Cost
	row.Usage.CacheRead, row.Usage.CacheWrite = sum.CacheRead, sum.CacheWrite
	return row
}

func TestTraceAccountingEqualsItsEnvelope(t *testing.T) {
	w := servedWorld(t)
	for _, name := range []string{"ok", "provider-error", "unattributed", "dropped"} {
		w.write(".ptc/traces/"+name+".jsonl", ptcSample(t, name+".trace.jsonl"))
	}
	w.addProject(false, "")
	var newestFirst []string
	for _, name := range []string{"ok", "unattributed", "provider-error", "dropped"} {
		envelope := decode[struct {
			ID        string `json:"run_ref"`
			Status    string
			Execution struct {
				Usage struct {
					State        string        `json:"llm_usage_state"`
					ByAlias      []envelopeRow `json:"llm_usage"`
					ByModel      []envelopeRow `json:"llm_usage_by_model"`
					Unattributed *int64        `json:"unattributed_model_calls"`
				}
			}
		}](t, ptcSample(t, name+".envelope.json"))
		run, want := w.awaitRun(envelope.ID), envelope.Execution.Usage
		newestFirst = append([]string{run.id}, newestFirst...)
		wantEqual(t, name+": the status", run.get().Status, map[string]models.Status{"ok": models.Exited, "error": models.Failed}[envelope.Status])
		got := run.statement()
		if name == "ok" { // two calls of 1,000 in, 200 of them cached, and 50 out
			wantText(t, w.ok("GET", "/runs/"+run.id+"/calls", nil), "2,100 tokens")
		}
		wantEqual(t, name+": being unavailable", got.State == usage.Unavailable, want.State == "unavailable")
		var byAlias, byModel []envelopeRow
		if got.Total != nil {
			byAlias, byModel = []envelopeRow{asEnvelopeRow("", *got.Total)}, []envelopeRow{}
		}
		for _, model := range got.Models {
			byModel = append(byModel, asEnvelopeRow(model.Model, model.Sum))
		}
		wantEqual(t, name+": the accounting", js([]any{byAlias, byModel, got.UnattributedCalls}), js([]any{want.ByAlias, want.ByModel, want.Unattributed}))
	}
	for i, run := range decode[client.RunList](t, w.ok("GET", "/api/runs", nil)).Runs {
		wantEqual(t, "the run in this place", run.ID+" "+run.Runner, newestFirst[i]+" ptc")
	}

	ok := ptcSample(t, "ok.trace.jsonl")
	unmatched := w.trace("unmatched", strings.Replace(ok, strings.SplitAfter(ok, "\n")[5], "", 1)).statement()
	wantEqual(t, "an unmatched start", js([]any{unmatched.State, unmatched.Models[0].Calls, unmatched.Models[0].Input, unmatched.Models[0].Cost}), `["partial",2,1000,null]`)
	doubled := w.trace("doubled", strings.ReplaceAll(ok, "capability-9", "capability-4")).statement()
	wantText(t, js(doubled), `"state":"unavailable"`, "started twice", `"total":null`)
	forged := w.trace("forged", strings.Replace(ok, `"snapshot_hash":"3`, `"snapshot_hash":"4`, 1)).statement()
	wantText(t, js(forged), `"models":[]`, `"unattributedCalls":2`)
}

func TestDamagedTracesSayWhatIsWrong(t *testing.T) {
	w, ok := servedWorld(t), ptcSample(t, "ok.trace.jsonl")
	w.addProject(false, "")
	lines := strings.SplitAfter(ok, "\n")
	w.write(".ptc/traces/hidden.private.jsonl", ok)
	for id, c := range map[string]struct{ text, problem string }{
		"truncated": {strings.Join(lines[:9], ""), "no run-stopped"},
		"half":      {ok[:len(ok)/2], "breaks off in line"},
		"empty":     {"", "is empty"},
		"future":    {strings.ReplaceAll(ok, `"schema_version":2`, `"schema_version":3`), "schema version 3"},
		"huge":      {lines[0] + strings.Repeat(strings.ReplaceAll(lines[1], okTrace, "huge"), 640_000), "too large"},
	} {
		run := w.trace(id, c.text)
		eventually(t, id+" to say "+c.problem, func() bool { return strings.Contains(string(run.get().Problem), c.problem) })
		wantText(t, w.page("/runs/"+id).Find("#head").Text(), c.problem)
		wantEqual(t, "the accounting of "+id, run.statement().State, usage.Unavailable)
	}
	half := testRun{w, "half"}
	half.post("/pins", map[string]any{"eventId": 2, "note": "kept"})
	w.trace("half", ok)
	eventually(t, "the rest of the trace", func() bool { return half.get().Status == models.Exited })
	wantEqual(t, "its calls", half.statement().Total.Calls, 2)
	wantEqual(t, "its starts", strings.Count(half.transcript(), "run-started"), 1)
	wantText(t, w.ok("GET", half.api("/pins"), nil), "kept")
	wantText(t, w.ok("GET", "/api/health", nil), `"total":5`, `"active":0`)
}

func TestTracesKeepToTheirOwnIDs(t *testing.T) {
	w, ok := servedWorld(t), ptcSample(t, "ok.trace.jsonl")
	command := w.start("echo mine")
	command.awaitEnd()
	for name, id := range map[string]string{"a": okTrace, "copy": okTrace, "climber": "../..", "taker": command.id} {
		w.write(".ptc/traces/"+name+".jsonl", strings.ReplaceAll(ok, okTrace, id))
	}
	w.addProject(false, "")
	eventually(t, "every trace", func() bool { return strings.Contains(w.ok("GET", "/api/health", nil), `"total":5`) })
	wantText(t, command.transcript(), "mine")
	runs := w.ok("GET", "/api/runs", nil)
	wantEqual(t, "the runs with a spare id", strings.Count(runs, `"id":"ptc-`), 3)
	wantEqual(t, "the runs called copies", strings.Count(runs, "this copy are not counted"), 1)

	w.write(".ptc/traces/a.jsonl", strings.ReplaceAll(ok, okTrace, "successor"))
	w.awaitRun("successor")
	wantText(t, w.page("/runs/"+okTrace).Find("#trace").Text(), "while it held")
}

func TestEveryRunRouteAnswersForATrace(t *testing.T) {
	w := servedWorld(t)
	w.addProject(true, `"repl":true,"private":true`)
	for _, run := range []testRun{w.trace(okTrace, ptcSample(t, "ok.trace.jsonl")), w.trace("empty", "")} {
		for _, route := range everyRoute(run) {
			method, path, _ := strings.Cut(route, " ")
			if !strings.Contains(path, run.id) || method == "DELETE" && path == run.api("") {
				continue
			}
			got := w.call(method, path, temptingBody)
			if got.status >= 500 {
				t.Errorf("%s answered %d: %s", route, got.status, got.body)
			}
		}
	}
	wantText(t, w.ok("GET", "/api/search?q=capability-9", nil), okTrace)
	wantText(t, w.viewport("list"), okTrace)
	wantText(t, w.ok("GET", w.call("GET", "/runs/"+okTrace+"?eventId=8", nil).header.Get("Location"), nil), "agent-action")
	wantText(t, w.ok("GET", "/api/runs/"+okTrace+"/trace", nil), `"modelLabel":"sha256:`, `"id":"agent.core"`)

	w.ok("DELETE", "/api/runs/"+okTrace, nil)
	w.viewport("restart")
	w.trace("later", ptcSample(t, "ok.trace.jsonl"))
	wantRefusal(t, w.call("GET", "/api/runs/"+okTrace, nil), 404, "not_found")
	wantEqual(t, "the user's trace", w.read(".ptc/traces/"+okTrace+".jsonl"), ptcSample(t, "ok.trace.jsonl"))
	w.ok("DELETE", "/api/ptc/projects?path="+w.path("shop.ptc-project.json"), nil)
	wantRefusal(t, w.call("GET", "/api/runs/later/inspection?collection=model_exchanges", nil), 403, "private", "not one of")
	w.addProject(false, "")
	w.awaitRun(okTrace)
}

// wantNoPrivateData looks for a program of the sample in everything but the route that is meant to give it.
func wantNoPrivateData(t *testing.T, run testRun) {
	t.Helper()
	var all strings.Builder
	for _, path := range []string{"/runs/" + run.id, "/ptc", run.api(""), run.api("/calls"), run.api("/report?format=json&redact=0")} {
		all.WriteString(run.ok("GET", path, nil))
	}
	bundle := run.ok("GET", run.api("/bundle?redact=0"), nil)
	archive, err := zip.NewReader(strings.NewReader(bundle), int64(len(bundle)))
	must(t, err)
	for _, file := range archive.File {
		content, err := file.Open()
		must(t, err)
		_, err = io.Copy(&all, content)
		must(t, err)
	}
	wantEqual(t, "showing a private program", strings.Contains(all.String(), "defn answer"), false)
	wantEqual(t, "the hits", len(decode[struct{ Hits []json.RawMessage }](t, run.ok("GET", "/api/search?q=defn+answer", nil)).Hits), 0)
}

func TestPrivateDataNeedsBothSwitchesAtEachRequest(t *testing.T) {
	w := servedWorld(t)
	w.write(".ptc/inspection/"+okTrace+".inspection.jsonl", ptcSample(t, "ok.inspection.jsonl"))
	w.addProject(true, `"private":true`)
	run := w.trace(okTrace, ptcSample(t, "ok.trace.jsonl"))
	inspect := func(collection string) answer {
		return w.call("GET", run.api("/inspection?collection="+collection), nil)
	}
	wantText(t, inspect("generated_sources").body, "(defn answer [] 42)", "(return (answer))")
	wantText(t, inspect("prelude_sources").body, "agent.core")
	wantText(t, inspect("model_exchanges").body, "Define answer", `"finish_reason"`, `"alias":"main","resolvedModel":"mock:mock-1"`)
	wantNoPrivateData(t, run)
	for _, switches := range [][2]bool{{true, false}, {false, true}, {false, false}} {
		w.writeProject(switches[0], fmt.Sprint(`"private":`, switches[1]))
		wantRefusal(t, inspect("generated_sources"), 403, "private", "viewer.private")
		wantNoPrivateData(t, run)
	}
	w.write("shop.ptc-project.json", "{")
	wantRefusal(t, inspect("generated_sources"), 403, "private", "cannot be used")

	w.writeProject(true, `"private":true`)
	must(t, os.Remove(w.path(".ptc/inspection/"+okTrace+".inspection.jsonl")))
	wantRefusal(t, inspect("model_exchanges"), 404, "not_recorded")
	w.write(".ptc/inspection/"+okTrace+".ptcins", "PTCINS01")
	wantRefusal(t, inspect("model_exchanges"), 409, "ptc_not_found", "PATH")
	w.installPtc()
	wantText(t, inspect("model_exchanges").body, "sealed prompt", `"resolvedModel":"mock:mock-1"`, `"nextCursor":"abc"`)
	wantText(t, w.read("../ptc-calls"), "--profile private-run-analysis-v1 --resource traces="+w.path(".ptc/traces")+" --resource inspection=")
	wantRefusal(t, inspect("prelude_sources"), 409, "ptc_failed", "unknown profile")
	wantRefusal(t, inspect("model_exchanges&cursor=%22"), 400, "bad_cursor")
}
