package imports

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"viewport/runner/arch"
)

const maxFileBytes = 2 << 20

// Locate gives the path from root of a regular file, with its links followed. The error is ErrOutside or ErrNoFile.
func Locate(root, file string) (string, error) {
	realRoot, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", ErrNoFile
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(realRoot, file)
	}
	// What does not exist is judged by the folder above it, so that the answer says nothing of what exists outside.
	existing := filepath.Clean(file)
	target, err := filepath.EvalSymlinks(existing)
	for err != nil && existing != "/" {
		existing = filepath.Dir(existing)
		target, err = filepath.EvalSymlinks(existing)
	}
	inside, err := filepath.Rel(realRoot, target)
	if err != nil || !filepath.IsLocal(inside) {
		return "", ErrOutside
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return "", ErrNoFile
	}
	return inside, nil
}

// stamp changes whenever a file or a folder's list of names does. The zero stamp matches nothing.
type stamp struct {
	inode             uint64
	size              int64
	modified, changed int64
}

func stampOf(st *unix.Stat_t) stamp { return stamp{st.Ino, st.Size, st.Mtim.Nano(), st.Ctim.Nano()} }

// settled is the stamp to keep for what is read now: none, if another write could still fall in the same tick of the clock.
func (s stamp) settled() stamp {
	tick := 50 * time.Millisecond
	if s.changed%int64(time.Millisecond) == 0 { // a file system that counts coarsely
		tick = 2 * time.Second
	}
	if time.Since(time.Unix(0, s.changed)) < tick {
		return stamp{}
	}
	return s
}

// readText reads a file that was opened without waiting, and closes it.
func readText(file *os.File, err error) (string, error) {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := arch.ReadRegular(file, maxFileBytes)
	return strings.TrimPrefix(string(data), "\uFEFF"), err
}

const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

// openIn opens one name in an open folder, and follows no link.
func openIn(folder int, name string, flags int) (*os.File, error) {
	fd, err := unix.Openat(folder, name, flags|readFlags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}
