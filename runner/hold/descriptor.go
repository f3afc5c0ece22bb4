package hold

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const forever time.Duration = -1

// detach trades a file for a bare non-blocking descriptor. Go's poller would
// wake a thread for every line of a flood, even while nobody waits for it.
func detach(f *os.File) (int, error) {
	defer f.Close()
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	return fd, unix.SetNonblock(fd, true)
}

// awaitReadable is false if the time ran out. It uses select, since the poll of macOS does not serve devices.
func awaitReadable(fd int, within time.Duration) bool {
	var set unix.FdSet
	set.Set(fd)
	var timeout *unix.Timeval
	if within != forever {
		timeout = new(unix.NsecToTimeval(int64(within)))
	}
	n, err := unix.Select(fd+1, &set, nil, nil, timeout)
	return n > 0 || err != nil
}

func awaitWritable(fd int) {
	var set unix.FdSet
	set.Set(fd)
	_, _ = unix.Select(fd+1, nil, &set, nil, nil) // the write that follows reports any fault
}
