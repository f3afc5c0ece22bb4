package hold

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Ack says that the frames up to seq are committed, so the spool may drop them.
// It is no error that the run is over.
func (c *Conn) Ack(seq int64) error {
	if err := c.call(record{kind: opAck, arg: seq}); !errors.Is(err, ErrEnded) {
		return err
	}
	return nil
}

// Write queues keys for the command, all or none. It gives ErrInputFull if the
// queue has no room before ctx ends. With StdinPipe they go to the pipe until
// CloseInput, and to the terminal after it.
func (c *Conn) Write(ctx context.Context, p []byte) error {
	if len(p) > MaxPayload {
		return ErrTooLarge
	}
	select {
	case c.typing <- struct{}{}:
		defer func() { <-c.typing }()
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", ErrInputFull, ctx.Err())
	}
	for {
		s, updated, _ := c.current()
		if !s.InputFull {
			if err := c.call(record{kind: opWrite, data: p}); !errors.Is(err, ErrInputFull) {
				return err
			}
			continue
		}
		select {
		case <-updated:
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ErrInputFull, ctx.Err())
		}
	}
}

// Answer sends the reply to a terminal query. It makes no Input frame, and is
// dropped if there is no room or no terminal.
func (c *Conn) Answer(p []byte) error { return c.call(record{kind: opAnswer, data: p}) }

// CloseInput ends the command's input after what is queued: it closes a pipe,
// and types the end-of-file key on a terminal.
func (c *Conn) CloseInput() error { return c.call(record{kind: opCloseInput}) }

// Resize sets the terminal's size. The size that it already has makes no frame.
func (c *Conn) Resize(cols, rows int) error {
	if err := checkSize(cols, rows); err != nil {
		return err
	}
	return c.call(record{kind: opResize, arg: int64(cols)<<16 | int64(rows)})
}

// Signal sends a signal such as "SIGINT" or "int" to every process of the run.
// SIGSTOP is Pause, and SIGCONT also resumes.
func (c *Conn) Signal(name string) error {
	full := "SIG" + strings.TrimPrefix(strings.ToUpper(name), "SIG")
	if unix.SignalNum(full) == 0 {
		return fmt.Errorf("%w %q", ErrBadSignal, name)
	}
	return c.call(record{kind: opSignal, data: []byte(full)})
}

// Pause stops every process of the run, or none. Pausing twice is no error.
func (c *Conn) Pause() error { return c.call(record{kind: opPause}) }

// Resume wakes what Pause stopped.
func (c *Conn) Resume() error { return c.call(record{kind: opResume}) }

// Kill returns once every process of the run has been sent SIGTERM. The holder
// sends SIGKILL 1.5 s later, and writes Exit when nothing is left.
func (c *Conn) Kill() error { return c.call(record{kind: opKill}) }

// Reply answers the hook that made the given frame, or gives ErrNotWaiting.
func (c *Conn) Reply(hookSeq int64, answer []byte) error {
	return c.call(record{kind: opReply, arg: hookSeq, data: answer})
}

// call returns once the holder has acted on the request.
func (c *Conn) call(request record) error {
	if len(request.data) > MaxPayload {
		return ErrTooLarge
	}
	answer := make(chan error, 1)
	c.mu.Lock()
	if c.cause != nil {
		defer c.mu.Unlock()
		return c.cause
	}
	c.requests++
	request.id = c.requests
	c.pending[request.id] = answer
	c.mu.Unlock()

	patience := time.AfterFunc(answerWithin, func() { c.disconnect(errors.New("the run's holder does not answer")) })
	defer patience.Stop()
	// If the holder is gone, receive finds that out after reading what it last said.
	if err := request.send(c.socket); err != nil && !holderGone(err) {
		c.disconnect(err)
	}
	select {
	case err := <-answer:
		return err
	case <-c.down:
		if len(answer) > 0 {
			return <-answer
		}
		_, _, cause := c.current()
		return cause
	}
}
