package usage

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"viewport/models"
	"viewport/runner/config"
)

func TestCostIsTheAgentsOwnOrTheTablesOrNone(t *testing.T) {
	run := newRig(t).start("r", "", time.Now())
	million := new(int64(1e6))
	var calls []models.ModelCall
	add := func(model models.Optional, state models.ModelCallState, figures models.Figures) {
		calls = append(calls, models.ModelCall{RunID: "r", Key: fmt.Sprint(len(calls)), Model: model, State: state, Figures: figures, At: time.Now()})
	}
	plain, own := models.Figures{Input: million, Output: million}, models.Figures{Input: million, Output: million, Cost: new(0.5)}
	add("own", models.ModelDone, own)
	add("own", models.ModelFailed, models.Figures{})
	add("listed", models.ModelDone, plain)
	add("listed", models.ModelStarted, models.Figures{})
	add("both", models.ModelDone, plain)
	add("both", models.ModelDone, own)
	add("cached", models.ModelDone, models.Figures{Input: million, Output: million, CacheRead: million})
	add("unlisted", models.ModelDone, plain)
	add("unlisted", models.ModelDone, own)
	must(t, run.db.SaveModelCalls(calls))
	for _, model := range []string{"own", "listed", "both", "cached", "never called"} {
		must(t, run.SetPrice(model, config.Price{Input: new(1.0), Output: new(2.0)}))
	}
	costs := func(account models.Account) string {
		must(t, run.db.SaveAccount(&account))
		got := map[string][]any{}
		for _, model := range run.statement().Models {
			got[model.Model] = []any{model.Cost, model.CostSource}
		}
		text, _ := json.Marshal(got)
		return string(text)
	}
	want(t, "costs", costs(models.Account{RunID: "r"}),
		`{"both":[3.5,"both"],"cached":[null,null],"listed":[3,"prices"],"own":[0.5,"agent"],"unlisted":[null,"agent"]}`)
	o, err := run.Overview(7)
	must(t, err)
	want(t, "the overview", fmt.Sprint(len(o.Days), o.Days[6].Calls, *o.Total.PricedCost, o.Total.Cost, o.Workspaces[0].Name, len(o.Models)), "7 9 7.5 <nil>/w/r5")
	want(t, "costs that must be whole", costs(models.Account{RunID: "r", AllOrNoCost: true}),
		`{"both":[3.5,"both"],"cached":[null,null],"listed":[null,"prices"],"own":[0.5,"agent"],"unlisted":[null,"agent"]}`)

	want(t, "costs when unavailable", costs(models.Account{RunID: "r", Unavailable: "Events were dropped."}), "{}")
	o, err = run.Overview(7)
	must(t, err)
	want(t, "calls in the overview, and runs with gaps", fmt.Sprint(o.Total.Calls, o.DoubtfulCount), "0 1")
}

func TestCallsFindTheirTurnWhicheverIsStoredFirst(t *testing.T) {
	run := newRig(t).start("r", "claude", second(0))
	path := run.write("s.jsonl", reply("a", second(2), 1)+reply("b", second(6), 2)+reply("c", second(11), 4))
	run.answered(second(1), path)
	run.report(second(7), `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_use_id":"t"}`)
	run.answered(second(10), path)
	run.step()
	for i, turn := range []models.Turn{
		{Origin: models.FromPrompt, StartEvent: 1, StartedAt: second(1), CompletedAt: new(second(3))},
		{Origin: models.FromFollowUp, StartEvent: 3, StartedAt: second(7), CompletedAt: new(second(8))},
		{Origin: models.FromPrompt, StartEvent: 4, StartedAt: second(10)},
	} {
		turn.RunID, turn.Number, turn.Review, turn.Task = "r", i+1, "", ""
		must(t, run.db.SaveTurn(&turn))
	}
	run.write("s.jsonl", reply("late", second(2), 8))
	run.step()
	for number, output := range map[int]int64{1: 9, 2: 2, 3: 4} {
		s, err := run.ledger().Turn(number)
		must(t, err)
		want(t, fmt.Sprint("the output of turn ", number), *s.Total.Output, output)
	}
	want(t, "the tool call with no result", run.calls(2)[1].Tool.Outcome, models.CallUnreported)
}
