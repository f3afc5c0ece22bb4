package hold

import (
	"context"
	"sync"
	"time"

	"viewport/runner/proc"
)

const outsideCheck = time.Second

// outside is a process that someone else started. Its holder only spools reports, and never signals it.
type outside struct {
	process  proc.ID
	released chan struct{}
	release  func()
}

func newOutside(process proc.ID) *outside {
	o := &outside{process: process, released: make(chan struct{})}
	o.release = sync.OnceFunc(func() { close(o.released) })
	return o
}

// await returns when the process has ended, or is to be followed no longer.
func (o *outside) await() {
	for o.process.Alive() {
		select {
		case <-o.released:
			return
		case <-time.After(outsideCheck):
		}
	}
}

// act carries out a request that needs a command of the holder's own.
func (o *outside) act(request record) error {
	if request.kind != opKill {
		return ErrNoCommand
	}
	o.release()
	return nil
}

// Listening reports whether a holder is at work in dir.
func Listening(dir string) bool {
	conn, err := dial(context.Background(), dir)
	if err == nil {
		conn.Close()
	}
	return !holderGone(err)
}
