package hold

import (
	"sync"

	"golang.org/x/sys/unix"
)

// inputRoom is how much may be queued before more is refused.
const inputRoom = 1 << 20

// input queues bytes for a terminal or pipe, so that a command which does not read holds up nothing else.
type input struct {
	fd       int
	roomMade func()
	work     chan struct{}

	mu      sync.Mutex
	queue   []byte
	closed  bool
	midLine bool
}

func newInput(fd int, roomMade func()) *input {
	in := &input{fd: fd, roomMade: roomMade, work: make(chan struct{}, 1)}
	go in.pump()
	return in
}

func (in *input) admits() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch {
	case in.closed:
		return ErrInputClosed
	case len(in.queue) >= inputRoom:
		return ErrInputFull
	}
	return nil
}

func (in *input) push(p []byte) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(p) == 0 {
		return
	}
	in.midLine = p[len(p)-1] != '\n' && p[len(p)-1] != '\r'
	in.queue = append(in.queue, p...)
	if in.writeLocked(); len(in.queue) > 0 {
		nudge(in.work)
	}
}

// pushEndOfFile types Ctrl+D, twice after an unfinished line: there the first only sends the line.
func (in *input) pushEndOfFile() {
	if in.midLine {
		in.push([]byte{4})
	}
	in.push([]byte{4})
	in.midLine = false
}

// close closes a pipe once the queue is written.
func (in *input) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	nudge(in.work)
}

func (in *input) pump() {
	for range in.work {
		for {
			in.mu.Lock()
			in.writeLocked()
			done, closed := len(in.queue) == 0, in.closed
			in.mu.Unlock()
			if done && closed {
				unix.Close(in.fd)
				return
			}
			if done {
				break
			}
			awaitWritable(in.fd)
		}
	}
}

// writeLocked writes what fits without waiting.
func (in *input) writeLocked() {
	if len(in.queue) == 0 {
		return
	}
	wasFull := len(in.queue) >= inputRoom
	n, err := unix.Write(in.fd, in.queue)
	switch {
	case err == unix.EAGAIN || err == unix.EINTR:
	case err == unix.EPIPE:
		in.queue, in.closed = nil, true
	case err != nil || n == len(in.queue):
		in.queue = nil
	default:
		in.queue = in.queue[n:]
	}
	if wasFull && len(in.queue) < inputRoom {
		in.roomMade()
	}
}
