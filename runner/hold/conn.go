package hold

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"
)

// answerWithin bounds the wait for a holder that someone has stopped.
const answerWithin = 10 * time.Second

// Conn is the server's side of a run. All its methods may be called at once.
type Conn struct {
	socket  net.Conn // nil if the holder was gone at Open
	changed chan struct{}
	down    chan struct{} // closed when cause is set
	typing  chan struct{} // held by the Write whose turn it is

	reading sync.Mutex
	spool   *spoolReader
	after   int64
	readErr error

	mu       sync.Mutex
	status   status
	updated  chan struct{} // closed and replaced with each status
	cause    error         // why there is no socket any more: ErrEnded if the holder is gone
	requests int64
	pending  map[int64]chan error
}

// Open follows the run in dir from the frame that comes after the given one.
// It also works when the holder is gone.
func Open(dir string, after int64) (*Conn, error) {
	c := &Conn{
		changed: make(chan struct{}, 1), down: make(chan struct{}), typing: make(chan struct{}, 1),
		after: after, updated: make(chan struct{}), pending: make(map[int64]chan error),
	}
	err := c.connect(dir)
	if holderGone(err) {
		c.disconnect(ErrEnded)
		err = nil
	}
	if err == nil {
		c.spool, err = openSpool(dir, after)
	}
	if err != nil {
		c.disconnect(err)
		return nil, fmt.Errorf("open the run's holder: %w", err)
	}
	return c, nil
}

func (c *Conn) connect(dir string) (err error) {
	if c.socket, err = dial(context.Background(), dir); err != nil {
		return err
	}
	_ = c.socket.SetReadDeadline(time.Now().Add(answerWithin))
	if err := (record{kind: opServe}).send(c.socket); err != nil {
		return err
	}
	incoming := bufio.NewReader(c.socket)
	if c.status, _, err = readStatus(incoming); err != nil {
		return err
	}
	if c.after > c.status.Last {
		return fmt.Errorf("frame %d does not exist yet", c.after)
	}
	_ = c.socket.SetReadDeadline(time.Time{})
	go c.receive(incoming)
	return nil
}

func (c *Conn) receive(incoming io.Reader) {
	for {
		s, request, err := readStatus(incoming)
		if holderGone(err) {
			err = ErrEnded
		}
		if err != nil {
			c.disconnect(err)
			return
		}
		c.mu.Lock()
		if c.cause == nil {
			c.updateLocked(s)
		}
		if answer := c.pending[request]; answer != nil {
			delete(c.pending, request)
			answer <- refusal(s.Refusal)
		}
		c.mu.Unlock()
	}
}

func (c *Conn) updateLocked(s status) {
	if s.Stalled != c.status.Stalled || !slices.Equal(s.Waiting, c.status.Waiting) {
		nudge(c.changed)
	}
	c.status = s
	close(c.updated)
	c.updated = make(chan struct{})
}

func (c *Conn) disconnect(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cause != nil {
		return
	}
	c.cause = cause
	c.updateLocked(status{Last: c.status.Last})
	close(c.down)
	if c.socket != nil {
		c.socket.Close()
	}
}

func (c *Conn) current() (s status, updated <-chan struct{}, cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status, c.updated, c.cause
}

// Next waits for the next frame. After the Exit frame it gives io.EOF. If the
// holder died without one, it gives ErrLost after the last whole frame.
func (c *Conn) Next() (Frame, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	for c.readErr == nil {
		f, err := c.read()
		c.readErr = err
		if f.Kind == Exit {
			c.readErr = io.EOF
		}
		if err == nil && f.Seq > c.after {
			return f, nil
		}
	}
	return Frame{}, c.readErr
}

func (c *Conn) read() (Frame, error) {
	s, updated, cause := c.current()
	for cause == nil && s.Last < c.spool.next {
		<-updated
		s, updated, cause = c.current()
	}
	if cause != nil && !errors.Is(cause, ErrEnded) {
		return Frame{}, cause
	}
	f, err := c.spool.read()
	switch {
	case err == nil:
		return f, nil
	case cause != nil && endOfSpool(err):
		return Frame{}, ErrLost
	default:
		// Not wrapped: an io.EOF here must not pass for the end of the run.
		return Frame{}, fmt.Errorf("read frame %d from the spool: %s", c.spool.next, err.Error())
	}
}

// Waiting lists the Hook frames whose clients wait for a Reply, oldest first.
// It knows of a frame by the time that Next gives it.
func (c *Conn) Waiting() []int64 {
	s, _, _ := c.current()
	return slices.Clone(s.Waiting)
}

// Stalled says why the holder has stopped reading output, or is empty.
func (c *Conn) Stalled() string {
	s, _, _ := c.current()
	return s.Stalled
}

// Changed fires when Waiting or Stalled has changed since Open. It serves one receiver, and is never closed.
func (c *Conn) Changed() <-chan struct{} { return c.changed }

// Close leaves the holder running. A Next that is waiting gives ErrClosed.
func (c *Conn) Close() error {
	c.disconnect(ErrClosed)
	c.reading.Lock()
	defer c.reading.Unlock()
	c.readErr = ErrClosed
	c.spool.close()
	return nil
}

// nudge wakes the receiver of a channel with room for one, without ever waiting.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
