package workspace

import (
	"fmt"
	"sync/atomic"
)

// share is what one top-level folder takes of a scan's limits, so that a folder which is
// too big can be left out while the rest is recorded.
type share struct {
	top    *item // nil for the files in the root itself
	files  atomic.Int64
	unread []unreadFile // guarded by scan.mu
}

func (s *scan) newShare(top *item) *share {
	s.mu.Lock()
	defer s.mu.Unlock()
	sh := &share{top: top}
	s.shares = append(s.shares, sh)
	return sh
}

func (s *scan) queue(sh *share, files []unreadFile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if sh == nil {
		sh = s.shares[0]
	}
	sh.unread = append(sh.unread, files...)
}

// count adds one name, and reports whether to go on.
func (s *scan) count(sh *share) bool {
	if s.files.Add(1) > s.limits.files {
		s.fail(s.overflow(nil))
		return false
	}
	return sh == nil || sh.files.Add(1) <= s.limits.folderFiles
}

// overflow marks a share, or else the whole scan, as holding too many files.
func (s *scan) overflow(sh *share) error {
	err := &LimitError{fmt.Sprintf("holds more than %d files", s.limits.files)}
	if sh == nil {
		s.fail(err)
	} else {
		sh.files.Add(s.limits.folderFiles + 1)
	}
	return err
}

func (s *scan) stopped(sh *share) bool {
	return s.ctx.Err() != nil || sh.files.Load() > s.limits.folderFiles
}

// affordable leaves out the folders that are past their limits, and returns the files to read.
func (s *scan) affordable() ([]unreadFile, error) {
	var all int64
	for _, sh := range s.shares {
		all += sizeOf(sh.unread, false)
	}
	// Telling tracked files apart takes a call to git, which most scans can do without.
	heavy := all > s.limits.folderUntrackedBytes

	var files []unreadFile
	var untracked int64
	for _, sh := range s.shares {
		size := sizeOf(sh.unread, heavy)
		if sh.top != nil && (sh.files.Load() > s.limits.folderFiles || size > s.limits.folderUntrackedBytes) {
			*sh.top = item{entry: entry{name: sh.top.name, kind: kindLargeFolder, gaps: true}}
			continue
		}
		files, untracked = append(files, sh.unread...), untracked+size
	}
	switch {
	case untracked > s.limits.untrackedBytes:
		return nil, &LimitError{fmt.Sprintf("holds more than %d MiB that git does not track", s.limits.untrackedBytes/mib)}
	case sizeOf(files, false) > s.limits.readBytes:
		return nil, &LimitError{fmt.Sprintf("holds more than %d MiB", s.limits.readBytes/mib)}
	}
	return files, nil
}

func sizeOf(files []unreadFile, untrackedOnly bool) (size int64) {
	for _, f := range files {
		if !untrackedOnly || !f.scope.tracked().has(f.path) {
			size += f.item.size
		}
	}
	return size
}
