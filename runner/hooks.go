package runner

import (
	"context"
	"slices"
	"time"

	"viewport/runner/agent"
	"viewport/runner/record"
)

// Reply answers the hook that made an event, if it still waits.
func (r *Runner) Reply(id string, event int64, answer []byte) error {
	return r.control(id, func(live *liveRun) error { return live.conn.Load().Reply(event, answer) })
}

// WaitingHooks lists the events whose hooks wait for a Reply. A change is published as feed.Hook.
func (r *Runner) WaitingHooks(id string) []int64 {
	if live := r.findLive(id); live != nil && live.active() {
		return live.conn.Load().Waiting()
	}
	return nil
}

// HookWaits reports whether the hook that made an event waits for a Reply. That is not known until the holder is reached.
func (r *Runner) HookWaits(id string, event int64) (waits, known bool) {
	live := r.findLive(id)
	if live == nil || !live.active() {
		return false, false
	}
	return slices.Contains(live.conn.Load().Waiting(), event), true
}

// SettledScreen gives an active run's screen once its program has had time to react to the last key.
func (r *Runner) SettledScreen(ctx context.Context, id string) (current agent.Screen, err error) {
	const reaction, recentEvents = 400 * time.Millisecond, 32
	err = r.control(id, func(*liveRun) error {
		events, err := r.Latest(ctx, id, recentEvents)
		if err != nil {
			return err
		}
		for _, e := range slices.Backward(events) {
			if e.Type == record.Input {
				time.Sleep(min(reaction, reaction-time.Since(e.At)))
				break
			}
		}
		current, err = r.InputScreen(ctx, id)
		return err
	})
	return current, err
}
