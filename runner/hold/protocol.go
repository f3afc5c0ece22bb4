package hold

import (
	"encoding/json"
	"errors"
	"io"
)

// The kinds of record on the socket. A connection's first record is opServe or opReport.
const (
	opServe      byte = iota + 64
	opReport          // arg is a Wait, data the payload
	opAck             // arg is a Seq
	opWrite           // data is keys
	opAnswer          // data is a reply to a terminal query
	opCloseInput      //
	opResize          // arg is columns<<16 | rows
	opSignal          // data is the name
	opPause           //
	opResume          //
	opKill            //
	opReply           // arg is the hook's Seq, data the answer; also from holder to hook
	opRefusal         // to a hook: data is the reason
	opStatus          // to the server: id is the request it answers or 0, data a status
)

// status is all that the server knows of a holder. It is sent when it changes, and with every answer.
type status struct {
	Last      int64   `json:"last"` // the spool is whole up to this frame
	Waiting   []int64 `json:"waiting,omitempty"`
	Stalled   string  `json:"stalled,omitempty"`
	InputFull bool    `json:"inputFull,omitempty"`
	Refusal   string  `json:"refusal,omitempty"` // why the request failed
}

func (s status) send(w io.Writer, request int64) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return record{kind: opStatus, id: request, data: data}.send(w)
}

func readStatus(r io.Reader) (s status, request int64, err error) {
	rec, err := readRecord(r)
	if err != nil {
		return s, 0, err
	}
	if rec.kind != opStatus || json.Unmarshal(rec.data, &s) != nil {
		return s, 0, errDamaged
	}
	return s, rec.id, nil
}

// refusal turns the holder's reason back into the error it was.
func refusal(reason string) error {
	if reason == "" {
		return nil
	}
	for _, known := range []error{ErrEnded, ErrNoCommand, ErrNoServer, ErrNotWaiting, ErrInputFull, ErrInputClosed} {
		if reason == known.Error() {
			return known
		}
	}
	return errors.New(reason)
}
