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
	env []string
	err error
}

// Glance is Read, but gives the last reading if a new one is slow to come. The caller must not change it.
func (m *Memo) Glance(ctx context.Context, executable string) ([]string, error) {
	var late <-chan time.Time
	if m.last.Load() != nil {
		late = time.After(glancePatience)
	}
	select {
	case <-late:
	case <-m.flight.DoChan("", func() (any, error) {
		env, err := Read(ctx, executable)
		m.last.Store(&reading{env, err})
		return nil, nil
	}):
	}
	last := m.last.Load()
	return last.env, last.err
}
