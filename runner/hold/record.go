package hold

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// A record is the unit of both the spool and the socket:
//
//	"VH" version kind | length u32 | id i64 | arg i64 | CRC-32 u32 | data
//
// The first three bytes keep their meaning in every version.
type record struct {
	kind byte
	id   int64 // a frame's Seq, or a request's number
	arg  int64 // a frame's time, or a request's argument
	data []byte
}

const (
	version    = 1
	checksumAt = 24
	headerSize = 28
)

var errDamaged = errors.New("damaged record")

func (r record) appendTo(buf []byte) []byte {
	start := len(buf)
	buf = append(buf, 'V', 'H', version, r.kind)
	buf = binary.LittleEndian.AppendUint32(buf, uint32(len(r.data)))
	buf = binary.LittleEndian.AppendUint64(buf, uint64(r.id))
	buf = binary.LittleEndian.AppendUint64(buf, uint64(r.arg))
	buf = binary.LittleEndian.AppendUint32(buf, checksum(buf[start:], r.data))
	return append(buf, r.data...)
}

func (r record) send(w io.Writer) error {
	_, err := w.Write(r.appendTo(make([]byte, 0, headerSize+len(r.data))))
	return err
}

// readRecord gives io.EOF only between records.
func readRecord(r io.Reader) (record, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return record{}, err
	}
	if string(header[:2]) != "VH" || header[2] == 0 {
		return record{}, errDamaged
	}
	if header[2] != version {
		return record{}, fmt.Errorf("%w (%d, and this one speaks %d)", ErrVersion, header[2], version)
	}
	length := binary.LittleEndian.Uint32(header[4:])
	if length > MaxPayload {
		return record{}, errDamaged
	}
	data := make([]byte, length)
	if _, err := io.ReadFull(r, data); errors.Is(err, io.EOF) {
		return record{}, io.ErrUnexpectedEOF
	} else if err != nil {
		return record{}, err
	}
	if checksum(header[:checksumAt], data) != binary.LittleEndian.Uint32(header[checksumAt:]) {
		return record{}, errDamaged
	}
	return record{
		kind: header[3],
		id:   int64(binary.LittleEndian.Uint64(header[8:])),
		arg:  int64(binary.LittleEndian.Uint64(header[16:])),
		data: data,
	}, nil
}

func checksum(header, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(header), crc32.IEEETable, data)
}
