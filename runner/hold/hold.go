// Package hold is the small detached process that owns one run's terminal, and
// the two ways to talk to it: Conn for the server and Report for hooks.
//
// The holder numbers everything that happens as frames 1, 2, 3… and appends
// them to a spool in its directory. A frame never changes, and stays there
// until it is acknowledged. The server always reads frames from the spool, so
// it sees the same ones whether the holder lives or not; the socket beside the
// spool carries only requests, and word of how far the spool goes.
//
// The command never waits for the server. It waits only when the spool is at
// its cap or cannot be written, and Conn.Stalled then says so.
package hold

import "errors"

// MaxPayload is the most that one hook report, answer or Write may hold.
const MaxPayload = 16 << 20

// Errors that callers tell apart with errors.Is.
var (
	ErrEnded       = errors.New("the run has ended")
	ErrLost        = errors.New("the run's holder died before the command ended")
	ErrClosed      = errors.New("the connection to the run's holder is closed")
	ErrVersion     = errors.New("the run is held by a version of Viewport with another protocol")
	ErrNoCommand   = errors.New("the run's holder has no command of its own")
	ErrNoServer    = errors.New("no server is connected to the run")
	ErrNotWaiting  = errors.New("the hook is no longer waiting")
	ErrInputFull   = errors.New("the command is not reading its input")
	ErrInputClosed = errors.New("the command's input is closed")
	ErrTooLarge    = errors.New("more than 16 MB at once")
	ErrBadSize     = errors.New("columns and rows must be from 1 to 65535")
	ErrBadSignal   = errors.New("unknown signal")
)
