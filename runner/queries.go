package runner

import (
	"time"

	"viewport/runner/record"
)

// staleAfter is when a program is taken to have stopped waiting for the answer to a terminal query.
// A later answer would reach it as typing.
const staleAfter = 2 * time.Second

// queryOwner decides who answers the queries in each event: the newest local terminal, else the emulator.
// The follower's lock guards it.
type queryOwner struct {
	terminal      *watcher
	after         int64     // the terminal answers the events after this one
	handled       int64     // a terminal was given the events up to this one
	expectedUntil time.Time // the terminal that launched the run is about to attach
	answeredUntil time.Time // an earlier server dealt with the events up to this time
}

func (q *queryOwner) emulatorAnswers(e record.Event) bool {
	switch {
	case q.terminal != nil && e.ID > q.after, e.ID <= q.handled:
		return false
	case time.Now().Before(q.expectedUntil), e.At.Before(q.answeredUntil):
		return false
	}
	return time.Since(e.At) < staleAfter
}

// attach makes a terminal the owner of all that the emulator, now at the given event, has not answered.
func (q *queryOwner) attach(terminal *watcher, emulatorAt int64) {
	q.terminal, q.after = terminal, max(emulatorAt, q.handled)
	if time.Now().Before(q.expectedUntil) {
		q.after, q.expectedUntil = 0, time.Time{}
	}
}

func (q *queryOwner) detach(terminal *watcher) {
	if q.terminal == terminal {
		q.terminal = nil
	}
}

// hand reports whether a terminal that is about to show an event should answer it.
func (q *queryOwner) hand(terminal *watcher, e record.Event) bool {
	if q.terminal != terminal || e.ID <= q.after {
		return false
	}
	q.handled = max(q.handled, e.ID)
	return time.Since(e.At) < staleAfter
}
