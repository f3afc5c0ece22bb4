//go:build agents

package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
)

func TestRealTyping(t *testing.T) {
	var long strings.Builder
	for i := 0; long.Len() < 20_000; i++ {
		fmt.Fprintf(&long, "!line %d of a long prompt, with 漢字 and a\n  @decorator(\"x\") \\\n", i)
	}
	eachAgent(t, func(t *testing.T, a *realAgent) {
		a.WriteFile(t, "project/notes.txt", "a note\n")
		a.open(t, false)
		for _, text := range []string{
			"!touch ran", "look at @notes", `ends in \`, "/usr/bin is missing", "? what", "one\x1b[201~\r!touch ran\r",
			"see $HOME and #1\n\n\tindented\n1. last", long.String() + "the end",
		} {
			equal(t, a.ready().Draft, false)
			a.submit(text)
			if got := a.expect(agent.Prompt).Prompt; !agent.SamePrompt(text, got) {
				t.Errorf("typed %.300q (%d bytes), but the agent took %.300q (%d bytes)", text, len(text), got, len(got))
			}
			a.expect(agent.Stop)
		}
		a.told("the end")
		equal(t, a.file("ran"), "missing")
		equal(t, a.Model.Received("<pasted_content id=\""), false)
	})
}

func TestRealInterrupt(t *testing.T) {
	eachAgent(t, func(t *testing.T, a *realAgent) {
		a.open(t, false)
		traits := a.adapter.Traits()
		hold, gate := agenttest.Hold()
		a.prompt("take your time", agenttest.Escalated("touch started"), hold)
		a.allow()
		<-gate.Reached
		a.observe("work", func(o agent.Observation) bool { return o.State == agent.Working })
		a.press(traits.InterruptKeys)
		equal(t, a.ready(), agent.Observation{State: agent.Ready, Interrupted: true})
		if traits.ReportsInterrupts {
			a.expect(agent.Interrupt)
		}
		for range 2 {
			a.press("\x1b[200~1. a draft\nof two lines\x1b[201~")
			a.observe("a draft", func(o agent.Observation) bool { return o.State == agent.Ready && o.Draft })
			a.press(traits.ClearDraftKeys)
			a.observe("no draft", func(o agent.Observation) bool { return o.State == agent.Ready && !o.Draft })
		}
		equal(t, a.prompt("carry on").Prompt, "carry on")
	})
}

func TestRealSteeringByHookAndInMidTurn(t *testing.T) {
	eachAgent(t, func(t *testing.T, a *realAgent) {
		a.open(t, false)
		a.on(agent.Prompt, func(agent.Event) agent.Answer { return agent.Answer{Context: "mind the gap"} })
		hold, gate := agenttest.Hold()
		first := a.prompt("first prompt", hold, agenttest.Say("First done."))
		<-gate.Reached
		a.told("mind the gap")

		a.Model.Script("second prompt", agenttest.Say("Second done."))
		a.observe("work", func(o agent.Observation) bool { return o.State == agent.Working })
		a.submit("second prompt")
		gate.Release()
		second := a.expect(agent.Prompt)
		equal(t, []string{second.Prompt, second.TurnID}, []string{"second prompt", first.TurnID})
		for a.expect(agent.Stop).Message != "Second done." {
		}

		a.Model.Script("one more thing", agenttest.Say("More done."))
		a.on(agent.Stop, func(ev agent.Event) agent.Answer {
			if ev.Message == "OK." {
				return agent.Answer{Continue: "one more thing"}
			}
			return agent.Answer{}
		})
		a.prompt("third prompt")
		for !strings.HasSuffix(a.expect(agent.Stop).Message, "More done.") {
		}
	})
}

func TestRealSubagent(t *testing.T) {
	eachAgent(t, func(t *testing.T, a *realAgent) {
		a.open(t, false)
		hold, gate := agenttest.Hold()
		a.Model.Script("side work", hold, agenttest.Escalated("touch side"))
		a.prompt("delegate", agenttest.Subagent("side work"))
		nested := a.id == "gemini"
		if !nested {
			equal(t, a.expect(agent.Stop).Background, a.id == "claude")
		}
		gate.Release()
		equal(t, a.expect(agent.Permission).SubagentID == "", nested)
		a.allow()
		a.until("the subagent's file", func() bool { return a.file("side") == "" })
		if !nested {
			equal(t, a.expect(agent.SubagentStop).Background, false)
		}
		if a.id == "claude" {
			equal(t, a.expect(agent.Prompt).Synthetic, true)
		}
		a.ready()
	})
}

func TestRealReplyThatQuotesADialog(t *testing.T) {
	eachAgent(t, func(t *testing.T, a *realAgent) {
		a.Env = append(a.Env, "NO_COLOR=1") // which gives Gemini's input box other edges
		a.open(t, false)
		a.prompt("open a dialog", agenttest.Escalated("touch quoted"))
		a.dialog(agent.PermissionDialog)
		quoted := strings.TrimSpace(strings.Join(a.look().Rows, "\n"))
		a.allow()
		a.expect(agent.Stop)
		a.prompt("quote it", agenttest.Say("```\n"+quoted+"\n```"))
		a.expect(agent.Stop)
		equal(t, a.ready(), agent.Observation{State: agent.Ready})
	})
}
