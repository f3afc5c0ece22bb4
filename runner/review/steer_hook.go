package review

import (
	"slices"

	"viewport/models"
	"viewport/runner/agent"
)

// wholeByHook is the most text that every agent passes on whole from a hook. More waits for the stop hook, where most do.
const wholeByHook = 9000

// carriesSteers reports whether the hook for an event waits for text to hand to its agent.
func carriesSteers(ev agent.Event, piped bool) bool {
	return piped && ev.SubagentID == "" && (ev.Kind == agent.Prompt || ev.Kind == agent.Stop && ev.Failure == "")
}

// steerByHook gives an agent with no input box its next steer.
func (t *tracker) steerByHook(r report) agent.Answer {
	if steer := t.steers.awaited; steer != nil && steer.ByHook && (r.Kind == agent.ToolCall || r.Kind == agent.Stop) {
		note := "The agent went on after its hook got this, but does not report the text."
		if len(steer.Text) > wholeByHook {
			note += " It may have shortened a text this long."
		}
		t.setReceipt(steer, receipt{state: models.SteerTyped, note: note})
	}
	if t.steers.awaited != nil || !carriesSteers(r.Event, true) || !slices.Contains(t.runner.WaitingHooks(t.runID), r.id) {
		return agent.Answer{}
	}
	for _, steer := range t.steers.queue {
		switch {
		case steer.Mode == models.SteerRaw || r.Kind == agent.Prompt && (steer.Mode == models.SteerAfterTurn || t.adapter.Traits().IgnoresPromptContext):
			continue
		case r.Kind == agent.Stop && t.adapter.Traits().IgnoresContinue:
		case r.Kind == agent.Stop:
			t.handOver(steer)
			t.tracking.QueuedPrompt = steer.Text
			return agent.Answer{Continue: steer.Text}
		case len(steer.Text) <= wholeByHook:
			t.handOver(steer)
			return agent.Answer{Context: steer.Text}
		}
		break
	}
	return agent.Answer{}
}

func (t *tracker) handOver(steer *models.Steer) {
	steer.ByHook = true
	t.setReceipt(steer, receipt{state: models.SteerTyped, awaited: true})
}
