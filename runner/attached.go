package runner

import "time"

// Attached reports whether a local terminal shows a run, or is about to.
func (r *Runner) Attached(id string) (attached bool) {
	if live := r.findLive(id); live != nil {
		f := live.follower
		f.withLock(func() { attached = f.queries.terminal != nil || time.Now().Before(f.queries.expectedUntil) })
	}
	return attached
}
