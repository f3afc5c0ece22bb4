// Package record keeps a run's recording: its events, and the readable lines made from them.
//
// Events are numbered from 1 without gaps. A Log shows new events to readers at once and commits
// them in compressed batches; a Reader passes from the database to the live log without a seam.
package record

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"viewport/models"
)

// Type is a sort of event. Its values are stored.
type Type byte

// The Data of Output and Stderr is raw bytes. That of the others is JSON.
const (
	Output Type = iota + 1
	Stderr      // only on pipes
	Input       // Typed
	Resize      // Size
	Status      // State
	Hook        // no data: the payload is a models.HookReport
	Paint       // never stored: bytes that redraw a freshly reset terminal, with the id of the event that they reach
)

// Event is one thing that happened in a run.
type Event struct {
	ID   int64
	At   time.Time
	Type Type
	Data []byte
}

// Typed counts input. Keys are never stored, since people type passwords.
type Typed struct {
	Bytes int `json:"bytes"`
}

// Size is a terminal's size.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// State is a run's new status.
type State struct {
	Status   models.Status   `json:"status"`
	ExitCode *int            `json:"exitCode"`
	Signal   models.Optional `json:"signal"`
}

// Ended reports whether the run is over.
func (s State) Ended() bool { return s.Status != models.Running && s.Status != models.Paused }

// Detail is the data of an event that is not output.
type Detail interface{ Typed | Size | State }

// Encode gives the Data for a detail.
func Encode[T Detail](detail T) []byte {
	data, _ := json.Marshal(detail) // these types always encode
	return data
}

// Decode gives the detail of an event of the matching type.
func Decode[T Detail](e Event) (detail T) {
	_ = json.Unmarshal(e.Data, &detail) // Encode wrote it, and the chunk's checksum held
	return detail
}

// Printed reports whether the event is output of either stream.
func (e Event) Printed() bool { return e.Type == Output || e.Type == Stderr }

// weight is the memory that an event holds, roughly.
func (e Event) weight() int { return len(e.Data) + 64 }

const (
	headerSize   = 21
	maxEventSize = 64 << 20
)

// AppendHeader appends the binary form of an event up to its Data, which must follow.
func (e Event) AppendHeader(to []byte) []byte {
	to = append(to, byte(e.Type))
	to = binary.LittleEndian.AppendUint64(to, uint64(e.ID))
	to = binary.LittleEndian.AppendUint64(to, uint64(e.At.UnixMicro()))
	return binary.LittleEndian.AppendUint32(to, uint32(len(e.Data)))
}

func parseHeader(header []byte) (e Event, size int) {
	e.Type = Type(header[0])
	e.ID = int64(binary.LittleEndian.Uint64(header[1:]))
	e.At = time.UnixMicro(int64(binary.LittleEndian.Uint64(header[9:]))).UTC()
	return e, int(binary.LittleEndian.Uint32(header[17:]))
}

// ReadEvent reads one event in binary form from a stream. Its Data reuses buffer if that is large enough.
func ReadEvent(from *bufio.Reader, buffer []byte) (Event, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return Event{}, err
	}
	e, size := parseHeader(header[:])
	if size > maxEventSize {
		return Event{}, fmt.Errorf("event %d claims %d bytes", e.ID, size)
	}
	if cap(buffer) < size {
		buffer = make([]byte, size)
	}
	e.Data = buffer[:size]
	_, err := io.ReadFull(from, e.Data)
	return e, err
}
