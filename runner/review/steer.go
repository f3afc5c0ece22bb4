package review

import (
	"context"

	"viewport/models"
	"viewport/runner/agent"
)

type steerState struct{}

// Tell gives a run's agent a prompt on a person's behalf, as soon as it can take one.
func (r *Review) Tell(ctx context.Context, runID, text string, _ models.Device) error {
	return r.runner.Submit(ctx, runID, text)
}

// carriesSteers reports whether the hook for an event waits for text to hand to its agent.
func carriesSteers(agent.Event, bool) bool { return false }

func (t *tracker) loadSteers() error                 { return nil }
func (t *tracker) steerOnReport(report) agent.Answer { return agent.Answer{} }
func (t *tracker) steerOnLook()                      {}
func (t *tracker) finishSteers()                     {}
