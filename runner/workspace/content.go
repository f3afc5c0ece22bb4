package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// unreadFile is a file or symlink that a scan has found but not yet read.
type unreadFile struct {
	item  *item
	path  string
	scope scope
}

// readAll gives every unread file its content id, and sees to it that the content can be had later.
func (s *scan) readAll() error {
	files, err := s.affordable()
	if err != nil {
		return err
	}
	lent, err := s.lentBlobs(files)
	if err != nil {
		return err
	}
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(cap(s.workers), len(files)) {
		readers.Go(func() {
			var buf bytes.Buffer
			for i := next.Add(1) - 1; i < int64(len(files)) && s.ctx.Err() == nil; i = next.Add(1) - 1 {
				if err := s.capture(&files[i].item.entry, files[i].path, &buf, lent[files[i].scope.repo]); err != nil {
					s.fail(err)
				}
			}
		})
	}
	readers.Wait()
	return context.Cause(s.ctx)
}

// lentBlobs returns, per repository, the content that need not be copied. A few files are
// cheaper to copy than to ask about, and copies outlive the repository.
func (s *scan) lentBlobs(files []unreadFile) (map[*repository]map[objectID]bool, error) {
	if int64(len(files)) <= s.limits.copyFirstFiles && sizeOf(files, false) <= s.limits.copyFirstBytes {
		return nil, nil
	}
	lent := map[*repository]map[objectID]bool{}
	for _, f := range files {
		repo := f.scope.repo
		if _, asked := lent[repo]; asked {
			continue
		}
		blobs, err := repo.committed(s.ctx)
		if err == nil && len(blobs) > 0 {
			err = s.vault.addToList(lendersFile, filepath.Join(repo.common, "objects"))
		}
		if err != nil {
			return nil, err
		}
		lent[repo] = blobs
	}
	return lent, nil
}

// capture completes e from the file at path, and stores its content unless that is lent.
func (w *Workspace) capture(e *entry, path string, buf *bytes.Buffer, lent map[objectID]bool) error {
	path = w.abs(path)
	switch err := readContent(buf, path, e.kind == kindSymlink, w.limits.fileBytes); {
	case errors.Is(err, fs.ErrNotExist):
		*e = entry{name: e.name}
	case err != nil:
		e.kind, e.mtime = kindUnreadableFile, stampOfPath(path).mtime
	case int64(buf.Len()) > w.limits.fileBytes:
		now := stampOfPath(path)
		e.kind, e.size, e.mtime = kindLargeFile, now.size, now.mtime
	default:
		e.size, e.id = int64(buf.Len()), hashObject("blob", buf.Bytes())
		if lent[e.id] || w.vault.has(e.id) {
			return nil
		}
		if err := w.vault.writeObject(w.vault.path(objectsDir), "blob", e.id, buf.Bytes()); err != nil {
			return fmt.Errorf("store snapshot: %w", err)
		}
	}
	return nil
}

// readContent fills buf with a symlink's target, or with up to limit+1 bytes of a file.
// It neither follows a symlink nor waits on a pipe that has taken the file's place.
func readContent(buf *bytes.Buffer, path string, symlink bool, limit int64) error {
	buf.Reset()
	if symlink {
		target, err := os.Readlink(path)
		buf.WriteString(target)
		return err
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	_, err = buf.ReadFrom(io.LimitReader(descriptor(fd), limit+1))
	return err
}

// descriptor reads without os.File, whose set-up doubles the system calls for a small file.
type descriptor int

func (fd descriptor) Read(p []byte) (int, error) {
	switch n, err := unix.Read(int(fd), p); {
	case errors.Is(err, unix.EINTR):
		return 0, nil
	case err != nil:
		return 0, err
	case n == 0:
		return 0, io.EOF
	default:
		return n, nil
	}
}
