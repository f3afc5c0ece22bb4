package workspace

import (
	"bytes"
	"errors"
	"path"

	"golang.org/x/sys/unix"
)

// DiskState says which side of a change the workspace holds now.
type DiskState int

// The states of a change on disk.
const (
	Other DiskState = iota
	AsAfter
	AsBefore
)

// OnDisk returns the state of each change. It starts no process, and reads only files that
// have the size of one side.
func (w *Workspace) OnDisk(changes []Change) []DiskState {
	states := make([]DiskState, len(changes))
	for i, change := range changes {
		after, before := true, true
		for _, c := range change.perPath() {
			now, ok := w.sideOnDisk(c.Path, c.Old, c.New)
			after = after && ok && now.is(c.New, c.Old)
			before = before && ok && now.is(c.Old, c.New)
		}
		if after {
			states[i] = AsAfter
		} else if before {
			states[i] = AsBefore
		}
	}
	return states
}

// is reports whether s, found on disk, is the side want of a change whose other side is other.
// Permission bits that git does not record count only if the change was to them.
func (s Side) is(want, other Side) bool {
	switch {
	case !want.exists() || !s.exists():
		return want.exists() == s.exists()
	case s.Mode != want.Mode, s.Size != want.Size, other.exists() && want.Perm != other.Perm && s.Perm != want.Perm:
		return false
	case want.Unknown:
		return s.ModTime == want.ModTime
	}
	return s.Blob == want.Blob
}

// sideOnDisk describes what is at p, without following symlinks. A folder counts as no file.
// The content is hashed only if it could equal a or b.
func (w *Workspace) sideOnDisk(p string, a, b Side) (side Side, ok bool) {
	if !validPath(p) {
		return Side{}, false
	}
	if w.blockedBy(p) != "" {
		return Side{}, true
	}
	var st unix.Stat_t
	if err := unix.Lstat(w.abs(p), &st); err != nil {
		return Side{}, errors.Is(err, unix.ENOENT)
	}
	e := w.entryOf(path.Base(p), &st)
	if !e.kind.isLeaf() {
		return Side{}, e.kind == kindFolder
	}
	side = sideOf(e)
	side.Blob, side.Unknown, side.ModTime = "", true, st.Mtim.Nano()
	var buf bytes.Buffer
	if (a.Blob != "" && a.Size == e.size || b.Blob != "" && b.Size == e.size) &&
		readContent(&buf, w.abs(p), e.kind == kindSymlink, e.size) == nil {
		side.Blob, side.Unknown = hashObject("blob", buf.Bytes()).String(), false
	}
	return side, true
}

// blockedBy returns the path above p that is there but is no folder, if any. A symlink to a
// folder is no folder.
func (w *Workspace) blockedBy(p string) string {
	var st unix.Stat_t
	for i := range len(p) {
		if p[i] == '/' && unix.Lstat(w.abs(p[:i]), &st) == nil && st.Mode&unix.S_IFMT != unix.S_IFDIR {
			return p[:i]
		}
	}
	return ""
}
