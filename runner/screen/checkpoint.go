package screen

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"time"
)

// A checkpoint is a version byte, a CRC-32 of the rest, and a gob. So the names of the exported fields of
// every type in it are a stored format: adding one is safe, and any other change needs a new version.
const (
	checkpointVersion = 1
	checkpointHeader  = 5
)

type checkpoint struct {
	Terminal terminal
	Record   record
	Held     []byte
}

// Checkpoint returns the whole state, uncompressed. It includes the final lines not yet taken.
func (s *Screen) Checkpoint() []byte {
	out := bytes.NewBuffer(make([]byte, checkpointHeader))
	if err := gob.NewEncoder(out).Encode(checkpoint{s.terminal, s.record, s.lexer.held}); err != nil {
		panic(err) // only a type that gob cannot encode fails, whatever the state
	}
	data := out.Bytes()
	data[0] = checkpointVersion
	binary.BigEndian.PutUint32(data[1:], crc32.ChecksumIEEE(data[checkpointHeader:]))
	return data
}

// Restore returns the screen that made a checkpoint.
func Restore(data []byte) (*Screen, error) {
	switch {
	case len(data) < checkpointHeader:
		return nil, errors.New("restore screen: the checkpoint is cut short")
	case data[0] != checkpointVersion:
		return nil, fmt.Errorf("restore screen: checkpoint version %d is not supported", data[0])
	case binary.BigEndian.Uint32(data[1:]) != crc32.ChecksumIEEE(data[checkpointHeader:]):
		return nil, errors.New("restore screen: the checkpoint is damaged")
	}
	var c checkpoint
	if err := gob.NewDecoder(bytes.NewReader(data[checkpointHeader:])).Decode(&c); err != nil {
		return nil, fmt.Errorf("restore screen: %w", err)
	}
	s := &Screen{terminal: c.Terminal, record: c.Record}
	s.Write(s.Now.Event, time.UnixMicro(s.Now.At), c.Held)
	return s, nil
}
