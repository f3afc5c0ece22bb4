package login

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

// glancePatience is how long a page waits for a slow profile, when there is an earlier reading to show.
const glancePatience = 100 * time.Millisecond

// Memo keeps a slow profile from making pages slow.
type Memo struct {
	flight singleflight.Group
	last   atomic.Pointer[reading]
}

type reading struct {
	env  []string
	err  error
	wait time.Duration // for the next one
}

// Glance is Read, but gives the last reading if a new one is slow to come. The caller must not change it.
func (m *Memo) Glance(ctx context.Context, executable string) ([]string, error) {
	var late <-chan time.Time
	if last := m.last.Load(); last != nil {
		late = time.After(last.wait)
	}
	select {
	case <-late:
	case <-m.flight.DoChan("", func() (any, error) {
		began, next := time.Now(), &reading{wait: glancePatience}
		if next.env, next.err = Read(ctx, executable); next.err == nil && time.Since(began) > glancePatience {
			next.wait = 0 // it would be in vain
		}
		m.last.Store(next)
		return nil, nil
	}):
	}
	last := m.last.Load()
	return last.env, last.err
}
