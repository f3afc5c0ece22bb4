package review

import (
	"slices"

	"viewport/models"
	"viewport/runner/agent"
)

// maxContextBytes is the most that goes along with a prompt. Agents cut longer context short, so it waits for the stop.
const maxContextBytes = 4000

// carriesSteers reports whether the hook for an event waits for text to hand to its agent.
func carriesSteers(ev agent.Event, piped bool) bool {
	return piped && ev.SubagentID == "" && (ev.Kind == agent.Prompt || ev.Kind == agent.Stop && ev.Failure == "")
}

// steerByHook gives an agent with no input box its next steer.
func (t *tracker) steerByHook(r report) agent.Answer {
	if steer := t.steers.awaited; steer != nil && steer.ByHook && (r.Kind == agent.ToolCall || r.Kind == agent.Stop) {
		t.setReceipt(steer, receipt{state: models.SteerTyped, note: "The agent went on after its hook got this. It does not repeat the text, so that is all that is known."})
	}
	if t.steers.awaited != nil || !carriesSteers(r.Event, true) || !slices.Contains(t.runner.WaitingHooks(t.runID), r.id) {
		return agent.Answer{}
	}
	for _, steer := range t.steers.queue {
		switch {
		case steer.Mode == models.SteerRaw || steer.Mode == models.SteerAfterTurn && r.Kind == agent.Prompt:
			continue
		case r.Kind == agent.Stop:
			t.handOver(steer)
			t.tracking.QueuedPrompt = steer.Text
			return agent.Answer{Continue: steer.Text}
		case len(steer.Text) <= maxContextBytes:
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
