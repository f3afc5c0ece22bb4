package hold

import (
	"encoding/json"
	"time"
)

// Kind says what a frame records.
type Kind byte

// The kinds of frame. Their values are part of the protocol.
const (
	Output Kind = iota + 1
	Stderr      // only in a run on pipes
	Input
	Resize
	Hook
	Paused
	Resumed
	Exit
)

// Frame is one thing that happened in a run. The first is a Resize, and the last an Exit.
type Frame struct {
	Seq  int64     `json:"-"`
	At   time.Time `json:"-"`
	Kind Kind      `json:"-"`
	// Data is for Output, Stderr and Hook, and is the receiver's to keep. Output
	// ends inside a UTF-8 character only if the command ended there.
	Data []byte `json:"-"`

	Count    int    `json:"count,omitempty"` // Input: how many bytes, never which
	Cols     int    `json:"cols,omitempty"`
	Rows     int    `json:"rows,omitempty"`
	ExitCode int    `json:"exitCode,omitempty"` // after a signal, 128 plus its number
	Signal   string `json:"signal,omitempty"`   // such as "SIGTERM", if the command died of one
	Killed   bool   `json:"killed,omitempty"`   // Kill was asked for
}

func (k Kind) hasData() bool { return k == Output || k == Stderr || k == Hook }

func (f Frame) record() record {
	r := record{kind: byte(f.Kind), id: f.Seq, arg: f.At.UnixNano(), data: f.Data}
	if !f.Kind.hasData() {
		r.data, _ = json.Marshal(f) // numbers and strings cannot fail
	}
	return r
}

func (r record) frame() (Frame, error) {
	f := Frame{Seq: r.id, At: time.Unix(0, r.arg), Kind: Kind(r.kind)}
	if f.Kind.hasData() {
		f.Data = r.data
	} else if f.Kind < Output || f.Kind > Exit || json.Unmarshal(r.data, &f) != nil {
		return Frame{}, errDamaged
	}
	return f, nil
}
