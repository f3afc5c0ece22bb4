package redact

import (
	"io"
	"iter"

	"viewport/runner/record"
)

const (
	// reach is how many bytes a secret may be spread over in a stream.
	reach = 32 << 10
	batch = 512 << 10
)

// stream holds text back until no secret can lie across its end.
type stream struct {
	redactor *Redactor
	syntax   Syntax
	held     []byte
}

// settle masks what is held, and says how many bytes may go. The rest is searched again with what follows it.
func (s *stream) settle(final bool) int {
	if final {
		s.redactor.mask(s.held, len(s.held), s.syntax)
		return len(s.held)
	}
	s.redactor.mask(s.held, len(s.held)-reach, s.syntax)
	return len(s.held) - 2*reach
}

func (s *stream) drop(n int) { s.held = s.held[:copy(s.held, s.held[n:])] }

// Copy sends on to w what write produces, with its secrets masked.
func (r *Redactor) Copy(w io.Writer, syntax Syntax, write func(io.Writer) error) error {
	if r == nil {
		return write(w)
	}
	masked := &writer{stream{redactor: r, syntax: syntax}, w}
	if err := write(masked); err != nil {
		return err
	}
	return masked.flush(true)
}

type writer struct {
	stream
	to io.Writer
}

func (w *writer) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		n := min(len(data)-written, batch-len(w.held))
		w.held, written = append(w.held, data[written:written+n]...), written+n
		if len(w.held) == batch {
			err = w.flush(false)
		}
	}
	return written, err
}

func (w *writer) flush(final bool) error {
	n := w.settle(final)
	defer w.drop(n)
	_, err := w.to.Write(w.held[:n])
	return err
}

// Events masks the output in a recording, fragments of the secrets that r has met before included.
// Each event keeps its time and length, and its Data lasts until the next is yielded.
func (r *Redactor) Events(events iter.Seq2[record.Event, error]) iter.Seq2[record.Event, error] {
	if r == nil {
		return events
	}
	return func(yield func(record.Event, error) bool) {
		s := stream{redactor: r, syntax: drawn}
		var queue []record.Event
		release := func(final bool) bool {
			settled, used := s.settle(final), 0
			for ; len(queue) > 0; queue[0], queue = (record.Event{}), queue[1:] {
				e := queue[0]
				if e.Printed() {
					if used+len(e.Data) > settled {
						break
					}
					e.Data, used = s.held[used:used+len(e.Data)], used+len(e.Data)
				}
				if !yield(e, nil) {
					return false
				}
			}
			s.drop(used)
			return true
		}
		for e, err := range events {
			if err != nil {
				yield(e, err)
				return
			}
			if queue = append(queue, e); e.Printed() {
				s.held = append(s.held, e.Data...)
			}
			if len(s.held) >= batch && !release(false) {
				return
			}
		}
		release(true)
	}
}
