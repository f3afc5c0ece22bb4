package usage

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"viewport/models"
)

const (
	maxLine  = 32 << 20
	tailSize = 256
)

var errIrregular = errors.New("it is not a regular file")

// lineReader reads a transcript from its position to the size that it had when opened, and moves the position along.
type lineReader struct {
	at     *models.Transcript
	file   *os.File
	reader *bufio.Reader
	line   []byte
	capped bool
}

// openLines opens a path that an agent named. It never opens a device, and never waits on a FIFO.
func openLines(at *models.Transcript, info fs.FileInfo, limit int64) (*lineReader, error) {
	if !info.Mode().IsRegular() {
		return nil, errIrregular
	}
	file, err := os.OpenFile(at.Path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	r := &lineReader{at: at, file: file, capped: info.Size() > limit}
	if tail, err := r.tail(); at.Position > 0 && (err != nil || !bytes.Equal(tail, at.Tail)) {
		at.Position, at.Skipping, at.Damaged, at.Replaced = 0, false, 0, true
	}
	size := max(0, min(info.Size(), limit)-at.Position)
	r.reader = bufio.NewReaderSize(io.NewSectionReader(file, at.Position, size), int(min(size, 256<<10)))
	return r, nil
}

func (r *lineReader) close() { _ = r.file.Close() }

func (r *lineReader) tail() ([]byte, error) {
	tail := make([]byte, min(r.at.Position, tailSize))
	_, err := r.file.ReadAt(tail, r.at.Position-int64(len(tail)))
	sum := sha256.Sum256(tail)
	return sum[:], err
}

// mark makes the position fit to be stored.
func (r *lineReader) mark() (err error) {
	r.at.Tail, err = r.tail()
	return err
}

// next gives a line, which is empty if it is blank or part of one too long. A last line with no newline is left until it is whole.
func (r *lineReader) next() (line []byte, more bool, err error) {
	r.line = r.line[:0]
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull) && len(r.line) <= maxLine; {
		var piece []byte
		piece, err = r.reader.ReadSlice('\n')
		r.line = append(r.line, piece...)
	}
	atEnd, skipped := errors.Is(err, io.EOF), r.at.Skipping || len(r.line) > maxLine
	switch {
	case atEnd && r.capped:
		return nil, false, fmt.Errorf("the run's transcripts are larger than %d GB", maxBytes>>30)
	case atEnd && (len(r.line) == 0 || !skipped && !json.Valid(r.line)):
		return nil, false, nil
	case err != nil && !atEnd && !errors.Is(err, bufio.ErrBufferFull):
		return nil, false, err
	}
	r.at.Position += int64(len(r.line))
	if !skipped {
		return bytes.TrimSpace(r.line), true, nil
	}
	if !r.at.Skipping {
		r.at.Damaged++
	}
	r.at.Skipping = err != nil
	return nil, true, nil
}
