package hold

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// limits are the spool's sizes in bytes.
type limits struct{ segment, total int64 }

const retryEvery = 250 * time.Millisecond

// A segment is a file of frames, named for the first.
type segment struct{ first, size int64 }

func segmentPath(dir string, first int64) string {
	return filepath.Join(dir, fmt.Sprintf("%016d.spool", first))
}

// spool numbers frames and keeps them on disk. A frame gets its number only by
// being written, so no reader ever sees one that could be lost or changed.
type spool struct {
	dir     string
	limits  limits
	changed func() // must not block

	mu       sync.Mutex
	room     sync.Cond
	file     *os.File // the last of segments
	segments []segment
	size     int64
	last     int64
	ended    bool
	backlog  []Frame // what the disk has refused so far
	failure  error   // and why
	scratch  []byte
}

func newSpool(dir string, l limits, changed func()) *spool {
	s := &spool{dir: dir, limits: l, changed: changed}
	s.room.L = &s.mu
	return s
}

// add records something that has already happened, so it cannot fail: what the
// disk refuses waits in memory. It does not keep f.Data.
func (s *spool) add(f Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return
	}
	defer s.changed()
	s.ended = f.Kind == Exit
	f.At = time.Now()
	if s.failure == nil {
		if s.failure = s.writeLocked(f); s.failure == nil {
			return
		}
		time.AfterFunc(retryEvery, s.retry)
	}
	if n := len(s.backlog); n > 0 && f.Kind == Input && s.backlog[n-1].Kind == Input {
		s.backlog[n-1].Count += f.Count
		return
	}
	f.Data = bytes.Clone(f.Data)
	s.backlog = append(s.backlog, f)
}

// offer records f now or not at all.
func (s *spool) offer(f Frame) (seq int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return 0, ErrEnded
	}
	if why := s.stalledLocked(); why != "" {
		return 0, errors.New(why)
	}
	f.At = time.Now()
	if err := s.writeLocked(f); err != nil {
		return 0, fmt.Errorf("write the spool: %w", err)
	}
	s.changed()
	return s.last, nil
}

func (s *spool) retry() {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed()
	defer s.room.Broadcast()
	for ; len(s.backlog) > 0; s.backlog = s.backlog[1:] {
		if s.failure = s.writeLocked(s.backlog[0]); s.failure != nil {
			time.AfterFunc(retryEvery, s.retry)
			return
		}
	}
	s.backlog = nil
}

func (s *spool) writeLocked(f Frame) error {
	f.Seq = s.last + 1
	if s.file == nil || s.segments[len(s.segments)-1].size >= s.limits.segment {
		file, err := os.OpenFile(segmentPath(s.dir, f.Seq), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		s.file.Close()
		s.file, s.segments = file, append(s.segments, segment{first: f.Seq})
	}
	encoded := f.record().appendTo(s.scratch[:0])
	if len(encoded) <= headerSize+maxFrame {
		s.scratch = encoded
	}
	current := &s.segments[len(s.segments)-1]
	if _, err := s.file.WriteAt(encoded, current.size); err != nil {
		_ = s.file.Truncate(current.size)
		return err
	}
	current.size += int64(len(encoded))
	s.size += int64(len(encoded))
	s.last = f.Seq
	return nil
}

// release frees the finished segments that hold nothing after seq.
func (s *spool) release(seq int64) error {
	s.mu.Lock()
	if seq > s.last {
		s.mu.Unlock()
		return fmt.Errorf("frame %d does not exist yet", seq)
	}
	var spent []segment
	for len(s.segments) > 1 && s.segments[1].first <= seq+1 {
		s.size -= s.segments[0].size
		spent, s.segments = append(spent, s.segments[0]), s.segments[1:]
	}
	s.room.Broadcast()
	s.mu.Unlock()

	var err error
	for _, old := range spent { // unlocked, so that output does not wait for it
		err = errors.Join(err, os.Remove(segmentPath(s.dir, old.first)))
	}
	return err
}

func (s *spool) state() (last int64, stalled string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last, s.stalledLocked()
}

func (s *spool) stalledLocked() string {
	if s.failure != nil {
		return "output cannot be saved: " + s.failure.Error()
	}
	if s.size >= s.limits.total {
		return fmt.Sprintf("%d MB of output is waiting to be recorded", s.limits.total>>20)
	}
	return ""
}

func (s *spool) awaitRoom() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.stalledLocked() != "" {
		s.room.Wait()
	}
}

// awaitWritten returns when the backlog is on disk, or the directory has been removed.
func (s *spool) awaitWritten() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.failure != nil {
		if _, err := os.Stat(s.dir); errors.Is(err, os.ErrNotExist) {
			return err
		}
		s.room.Wait()
	}
	return nil
}
