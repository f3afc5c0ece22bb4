package workspace

import (
	"time"

	"golang.org/x/sys/unix"
)

// stamp changes whenever a file or a folder's list of names does. The zero stamp vouches
// for nothing.
type stamp struct {
	inode              uint64
	size, mtime, ctime int64
}

func stampOf(st *unix.Stat_t) stamp {
	return stamp{st.Ino, st.Size, st.Mtim.Nano(), st.Ctim.Nano()}
}

func stampOfPath(path string) stamp {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return stamp{}
	}
	return stampOf(&st)
}

// settled returns s if it is worth remembering. File systems keep coarse time, so a second
// write in the same tick as a recent one would leave the stamp as it is.
func (s stamp) settled(now time.Time) stamp {
	tick := 50 * time.Millisecond
	if s.ctime%int64(10*time.Millisecond) == 0 {
		tick = 3 * time.Second
	}
	if s.ctime > now.Add(-tick).UnixNano() {
		return stamp{}
	}
	return s
}
