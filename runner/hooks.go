package runner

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
