package usage

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"viewport/models"
)

// Claude Code's totals are those of its distinct messages, and one request that got no reply. Codex's are the last running
// totals of its two threads, which the adapter does not read. Gemini's come from each message's own total.
var sampleTotals = map[string]string{
	"claude": "partial [38,4446,1850,111000,7400]", "codex": "partial [35,4170,1750,105000,0]", "gemini": "partial [22,2598,1100,66000,null]",
}

func TestCapturedSessionsGiveTheRightTotals(t *testing.T) {
	for agent, c := range map[string]struct{ reason, tools string }{
		"claude": {"1 model call started with no end", "Agent>Bash"},
		"codex":  {"A turn was interrupted", "collaborationspawn_agent>"},
		"gemini": {"No transcript was found for 1 subagent", "invoke_agent>"}, // its subagent's file was not captured
	} {
		t.Run(agent, func(t *testing.T) {
			run := newRig(t).start("r", agent, second(0))
			main, subagent := run.replay(agent)
			run.write(main, sample(t, agent, "transcript"))
			if subagent != "" {
				run.write(subagent, sample(t, agent, "subagent-transcript"))
			}
			s := run.end(second(600))
			want(t, "totals", totals(s), sampleTotals[agent])
			want(t, "models", len(s.Models), 1)
			want(t, "cost", s.Models[0].Cost, nil)
			wantReason(t, s, c.reason)

			var nested string
			var uses int
			for _, call := range run.calls(0) {
				if use := call.Tool; use != nil {
					if uses++; use.Starts != "" {
						nested += use.Name + ">"
					} else if use.Subagent != "" {
						nested += use.Name
					}
					if use.Outcome == models.CallRunning {
						t.Errorf("%s still runs", use.Subject)
					}
				}
			}
			want(t, "subagents", nested, c.tools)
			hooks := sample(t, agent, "hooks")
			want(t, "tool calls", uses, strings.Count(hooks, `"PreToolUse"`)+strings.Count(hooks, `"BeforeTool"`))
		})
	}
}

func TestTotalsDoNotDependOnWhereReadingStopsOrOnRepeats(t *testing.T) {
	r, runs := newRig(t), 0
	rapid.Check(t, func(draw *rapid.T) {
		runs++
		run, name := r.start(fmt.Sprint(runs), "claude", second(0)), fmt.Sprint(runs, ".jsonl")
		defer func() { must(t, r.db.DeleteRun(run.id)) }()
		run.answered(second(0), r.write(name, ""))
		text, outputs := "", map[int]int{}
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 99), 1, 12).Draw(draw, "lines") {
			text, outputs[n%5] = text+reply(fmt.Sprint(n%5), second(1), n), max(outputs[n%5], n)
		}
		for range 3 {
			cut := rapid.IntRange(0, len(text)).Draw(draw, "cut")
			r.write(name, text[:cut])
			run.step()
			text = text[cut:]
		}
		r.write(name, text)
		output := 0
		for _, n := range outputs {
			output += n
		}
		if got, want := totals(run.end(second(9))), fmt.Sprintf("available [%d,%d,%d,null,null]", len(outputs), 10*len(outputs), output); got != want {
			draw.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestEachRunOfAResumedSessionHasItsOwnCalls(t *testing.T) {
	r := newRig(t)
	path := r.write("s.jsonl", reply("before", second(1), 1)+reply("a", second(11), 2)+reply("b", second(21), 4)+
		`{"type":"cost-state","sessionId":"s","modelUsage":{"m":{"costUSD":1}}}`+"\n")
	first, second2, beside := r.start("first", "claude", second(10)), r.start("second", "claude", second(20)), r.start("beside", "claude", second(20))
	first.answered(second(10), path)
	second2.answered(second(20), path)
	beside.answered(second(20), path)
	want(t, "the first run", totals(first.end(second(15))), "available [1,10,2,null,null]")
	s := second2.end(second(25))
	want(t, "the second", totals(s), "available [1,10,4,null,null]")
	want(t, "the session's own count", len(s.AgentTotals), 0)
	want(t, "one in the same session at the same time", totals(beside.end(second(25))), "unavailable")
}

func TestANewSessionCountsWhateverItsClockSays(t *testing.T) {
	run := newRig(t).start("r", "claude", second(900))
	path := run.write("s.jsonl", reply("a", second(1), 1))
	run.report(second(900), `{"hook_event_name":"SessionStart","source":"startup","session_id":"s"}`)
	run.answered(second(900), path)
	want(t, "totals", totals(run.end(second(909))), "available [1,10,1,null,null]")
}

func TestAForkWithinARunCountsNothingTwice(t *testing.T) {
	run := newRig(t).start("r", "claude", second(0))
	run.answered(second(0), run.write("s.jsonl", reply("a", second(1), 1)))
	fork := run.write("fork.jsonl", reply("a", second(1), 1)+reply("b", second(2), 2))
	run.report(second(2), fmt.Sprintf(`{"hook_event_name":"SessionStart","session_id":"fork","transcript_path":%q}`, fork))
	want(t, "totals", totals(run.end(second(9))), "available [2,20,3,null,null]")
}

func TestCodexSubagentCountsItsOwnCallsWhateverItInherits(t *testing.T) {
	for _, inherits := range []bool{false, true} {
		run := newRig(t).start("r", "codex", second(0))
		main, subagent := run.replay("codex")
		parent := sample(t, "codex", "transcript")
		run.write(main, parent)
		meta, rest, _ := strings.Cut(sample(t, "codex", "subagent-transcript"), "\n")
		if inherits {
			rest = strings.ReplaceAll(parent, `"response_id":"`, `"response_id":"again-`) + rest
		}
		run.write(subagent, meta+"\n"+rest)
		want(t, "totals", totals(run.end(second(600))), sampleTotals["codex"])
	}
}

func TestGeminiTranscriptIsFoundOnceTheRunsFolderIsGone(t *testing.T) {
	run := newRig(t).start("r", "gemini", second(0))
	t.Setenv("GEMINI_CLI_HOME", "")
	t.Setenv("HOME", run.home)
	run.write(".gemini/tmp/p/chats/s.jsonl", `{"id":"a","type":"gemini","timestamp":"2027-01-02T10:28:01Z","tokens":{"input":9,"cached":4,"output":2,"thoughts":1}}`)
	run.report(second(0), `{"hook_event_name":"AfterAgent","transcript_path":"`+run.home+`/runs/r/agent/gemini-home/.gemini/tmp/p/chats/s.jsonl"}`)
	s := run.end(second(9))
	want(t, "totals", totals(s), "available [1,5,3,4,null]")
	want(t, "unattributed calls", *s.UnattributedCalls, 1)
	want(t, "models", len(s.Models), 0)
}
