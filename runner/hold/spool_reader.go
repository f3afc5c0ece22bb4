package hold

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// spoolReader reads frames in order, from segment to segment. It does not read
// ahead, because the holder takes back a write that failed half-way.
type spoolReader struct {
	dir  string
	file *os.File
	next int64
}

// openSpool starts at the segment that holds, or will hold, the frame that follows after.
func openSpool(dir string, after int64) (*spoolReader, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	r := &spoolReader{dir: dir, next: after + 1}
	for _, entry := range entries { // sorted
		number, isSegment := strings.CutSuffix(entry.Name(), ".spool")
		if first, err := strconv.ParseInt(number, 10, 64); isSegment && err == nil && first <= after+1 {
			r.next = first
		}
	}
	if err := r.openSegment(); errors.Is(err, os.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	if _, err := readRecord(r.file); errors.Is(err, ErrVersion) {
		r.close()
		return nil, err
	}
	_, err = r.file.Seek(0, io.SeekStart)
	return r, err
}

func (r *spoolReader) openSegment() (err error) {
	r.close()
	r.file, err = os.Open(segmentPath(r.dir, r.next))
	return err
}

func (r *spoolReader) read() (Frame, error) {
	rec, err := record{}, io.EOF
	if r.file != nil {
		rec, err = readRecord(r.file)
	}
	if errors.Is(err, io.EOF) {
		if err = r.openSegment(); err == nil {
			rec, err = readRecord(r.file)
		}
	}
	if err != nil {
		return Frame{}, err
	}
	if rec.id != r.next {
		return Frame{}, fmt.Errorf("%w: it is numbered %d", errDamaged, rec.id)
	}
	r.next++
	return rec.frame()
}

func (r *spoolReader) close() {
	r.file.Close()
	r.file = nil
}

// endOfSpool tells the errors which mean that no whole frame follows from a failure to read.
func endOfSpool(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, os.ErrNotExist) || errors.Is(err, errDamaged)
}
