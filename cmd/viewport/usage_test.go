package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"viewport/models"
	"viewport/runner/usage"
)

func (r testRun) usage(query string) usage.Statement {
	r.t.Helper()
	return decode[usage.Statement](r.t, r.ok("GET", r.api("/usage"+query), nil))
}

// transcribed is a scripted agent whose session has a transcript, in Claude Code's form.
func (w *world) transcribed(transcript string) testRun {
	run := w.scripted()
	w.write("start.json", fmt.Sprintf(`{"hook_event_name":"SessionStart","session_id":%q,"transcript_path":%q}`, run.id, w.path(transcript)))
	run.turn("shell viewport hook scripted < start.json")
	return run
}

func (w *world) addReplies(model string, ids ...string) {
	file, err := os.OpenFile(w.path("s.jsonl"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	must(w.t, err)
	defer file.Close()
	for _, id := range ids {
		_, err := fmt.Fprintf(file, `{"type":"assistant","sessionId":"s","timestamp":%q,"message":{"id":%q,"model":%q,`+
			`"usage":{"input_tokens":1000,"output_tokens":500,"cache_read_input_tokens":20000}}}`+"\n", time.Now().Format(time.RFC3339Nano), id, model)
		must(w.t, err)
	}
}

func TestCallsAreShownLivePricedAndCharted(t *testing.T) {
	w := servedWorld(t)
	b := w.browse("/usage")
	b.awaitText("#usage", "No model calls")
	run := w.transcribed("s.jsonl")
	b.visit(w.server().URL() + "/runs/" + run.id)
	b.awaitText("#call-count", "1")
	b.awaitScreen("Scripted")
	wantEqual(t, "what is loaded before the tab is opened", eval[string](b, `document.querySelector("#calls").innerHTML`), "")
	b.click(".tab:has([value=calls])")
	b.awaitText("#run-usage", "s.jsonl is missing")

	run.prompt("shell echo '<b>sale</b>'", "await go", "shell exit 3")
	b.awaitText("#calls-of-2 .use", "echo '<b>sale</b>'")
	b.click("#calls-of-2 .use summary")
	b.awaitText(".use-body dl:last-of-type", "<b>sale</b>")
	w.addReplies("<i>large</i>", "a", "a", "b")
	w.addReplies("small", "c")
	w.write("go", "")
	b.awaitText("#calls-of-2", "exit 3")
	b.awaitText("#run-usage[data-state=available]", "There is no price for 3 model calls")
	b.awaitText(".use-body dl:last-of-type", "<b>sale</b>")
	b.shoot("calls-tab")

	b.click("#run-usage .link")
	b.fill(".prices .new [name=model]", "<i>large</i>")
	b.fill(".prices .new [name=input]", "ten")
	b.fill(".prices .new [name=output]", "20")
	b.click(".prices .new .btn")
	b.awaitText("#price-outcome", `not "ten"`)
	b.fill(".prices .new [name=input]", "10")
	b.click(".prices .new .btn")
	b.await(`document.querySelectorAll(".prices form").length == 2 && document.querySelector(".prices .new input").value == ""`)
	wantEqual(t, "the cost with no price for cached tokens", run.usage("").Models[0].Cost, nil)
	b.fill(".prices form:not(.new) [name=cacheRead]", "1")
	b.click(".prices form:not(.new) .btn:not(.quiet)")
	eventually(t, "the cost", func() bool { cost := run.usage("?turn=2").Models[0].Cost; return cost != nil && *cost == 0.08 })
	b.shoot("prices")

	b.visit(w.server().URL() + "/usage?by=cost")
	b.awaitText("#usage-total", "≥ $0.0800")
	w.ok("PUT", "/api/prices", object{"model": "small", "input": 0, "output": 0, "cacheRead": 1})
	b.awaitText("#usage-total", "$0.1000")
	b.awaitText("#usage-models", "<i>large</i>")
	b.awaitText("#usage-workspaces", "~/shop")
	b.shoot("usage")
	b.visit(w.server().URL() + "/runs/" + run.id + "/calls")
	b.click("#calls-of-2 .use summary")
	b.awaitText(".use-body", "Result")
	b.setScheme("dark")
	b.shoot("calls-dark")
	b.asPhone()
	b.shoot("calls-phone")
	b.visit(w.server().URL() + "/usage")
	b.shoot("usage-phone")
	b.visit(w.server().URL() + "/settings#prices")
	b.click(".prices .quiet")
	b.await(`document.querySelectorAll(".prices form").length == 2`)
	wantRefusal(t, w.call("PUT", "/api/prices", object{"model": "m", "input": -1, "output": 1}), 400, "bad_price", "from 0")
	wantRefusal(t, w.call("GET", "/api/usage?days=9999", nil), 400, "bad_number", "366")
}

func TestCallsCountOnceAcrossACrashAndPageInOrder(t *testing.T) {
	w := servedWorld(t)
	run := w.transcribed("s.jsonl")
	run.prompt("shell echo one", "await go", "shell echo two", "shell touch finished")
	eventually(t, "the first command", func() bool { return strings.Count(w.ok("GET", run.api("/calls"), nil), `"outcome":"done"`) == 2 })
	w.addReplies("m", "a", "b")
	eventually(t, "the first calls", func() bool { return run.usage("").Total != nil })
	port := w.crash()
	w.addReplies("m", "b", "c")
	w.write("go", "")
	eventually(t, "the agent to go on", func() bool { return w.exists("finished") })
	w.viewport(port)
	run.awaitTurn(2)
	run.post("/kill", nil)
	run.awaitEnd()
	eventually(t, "the account to be whole", func() bool { return run.usage("").State == usage.Available })
	wantEqual(t, "the input", *run.usage("").Models[0].Input, 3000)

	var listed []string
	for cursor, more := "", true; more; more = cursor != "" {
		page := decode[struct {
			NextCursor string
			Turns      []struct {
				Number     int
				ToolCalls  []models.ToolUse
				ModelCalls []models.ModelCall
			}
		}](t, w.ok("GET", run.api("/calls?limit=1&cursor="+cursor), nil))
		for _, turn := range page.Turns {
			for _, use := range turn.ToolCalls {
				listed = append(listed, fmt.Sprint(turn.Number, " ", use.Subject[:8], " ", use.Outcome))
			}
			for _, call := range turn.ModelCalls {
				listed = append(listed, fmt.Sprint(turn.Number, " ", call.Model))
			}
		}
		cursor = page.NextCursor
	}
	wantEqual(t, "the calls", strings.Join(listed, ", "), "1 viewport done, 2 echo one done, 2 m, 2 m, 2 m, 2 echo two done, 2 touch fi done")
}

func TestUsageOfAPlainCommandIsUnavailable(t *testing.T) {
	w := servedWorld(t)
	run := w.start("true")
	run.awaitEnd()
	wantText(t, w.ok("GET", run.api("/usage"), nil), `"state":"unavailable"`, "no agent", `"models":[]`, `"unattributedCalls":null`)
	wantText(t, w.page("/runs/"+run.id+"/calls").Find("#run-usage").Text(), "Unavailable", "no agent")
	wantRefusal(t, w.call("GET", "/api/runs/none/usage", nil), 404, "not_found")
}
