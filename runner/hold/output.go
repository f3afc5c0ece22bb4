package hold

import (
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

const (
	maxFrame = 128 << 10

	// Output is a flood once this much has come with no lull and no key typed.
	// Each frame counts for at least frameCost, so a stream of tiny writes is one too.
	floodAfter = 16 << 10
	frameCost  = 256
	lull       = time.Millisecond
	gatherFor  = 4 * time.Millisecond // the longest that a byte of a flood waits

	// maxInTransit is the most that a pipe or terminal holds. Whatever follows
	// it was written later, by a process that we must not wait for.
	maxInTransit = 1 << 20
)

// output turns what comes from a terminal or pipe into frames.
type output struct {
	fd     int
	kind   Kind
	spool  *spool
	streak atomic.Int64

	mu    sync.Mutex
	buf   []byte
	ended bool
}

func newOutput(fd int, kind Kind, s *spool) *output {
	o := &output{fd: fd, kind: kind, spool: s, buf: make([]byte, 0, maxFrame)}
	go o.pump()
	return o
}

// expectEcho makes the next output go out at once.
func (o *output) expectEcho() { o.streak.Store(0) }

func (o *output) pump() {
	for open := true; open; {
		idleSince := time.Now()
		awaitReadable(o.fd, forever)
		if time.Since(idleSince) > lull {
			o.streak.Store(0)
		}
		o.spool.awaitRoom()

		o.mu.Lock()
		o.readLocked()
		if o.streak.Load() >= floodAfter {
			o.gatherLocked()
		}
		o.streak.Add(int64(max(len(o.buf), frameCost)))
		o.flushLocked()
		open = !o.ended
		o.mu.Unlock()
	}
}

func (o *output) gatherLocked() {
	for start := time.Now(); len(o.buf) < maxFrame && !o.ended && time.Since(start) < gatherFor; {
		if o.readLocked() == 0 && !awaitReadable(o.fd, lull) {
			o.streak.Store(0)
			return
		}
	}
}

// readLocked reads once, without waiting. Linux first moves along what is still
// inside the terminal, so 0 means that all that was written has been read.
func (o *output) readLocked() int {
	for !o.ended {
		n, err := unix.Read(o.fd, o.buf[len(o.buf):maxFrame])
		switch {
		case n > 0:
			o.buf = o.buf[:len(o.buf)+n]
			return n
		case err == unix.EAGAIN:
			return 0
		case err != unix.EINTR:
			o.ended = true
		}
	}
	return 0
}

func (o *output) flushLocked() {
	whole := len(o.buf)
	if !o.ended {
		whole -= unfinishedTail(o.buf)
	}
	if whole > 0 {
		o.spool.add(Frame{Kind: o.kind, Data: o.buf[:whole]})
		o.buf = append(o.buf[:0], o.buf[whole:]...)
	}
}

// catchUp spools all that has been written so far, unless the spool is stalled.
func (o *output) catchUp() {
	if _, stalled := o.spool.state(); stalled != "" {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.drainLocked()
}

// finish spools all that has been written so far, stalled or not, and reads no more.
func (o *output) finish() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.drainLocked()
	o.ended = true
	o.flushLocked()
}

func (o *output) drainLocked() {
	for total := 0; total < maxInTransit; {
		n := o.readLocked()
		if n == 0 {
			break
		}
		if total += n; len(o.buf) == maxFrame {
			o.flushLocked()
		}
	}
	o.flushLocked()
}

// unfinishedTail counts the bytes at the end of p that begin a UTF-8 character without completing it.
func unfinishedTail(p []byte) int {
	for n := 1; n < utf8.UTFMax && n <= len(p); n++ {
		if tail := p[len(p)-n:]; utf8.RuneStart(tail[0]) {
			if utf8.FullRune(tail) {
				return 0
			}
			return n
		}
	}
	return 0
}
