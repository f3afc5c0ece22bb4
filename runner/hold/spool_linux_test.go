package hold

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on file size makes writes fail half-way, as a full disk does.
func TestFullDiskLosesNothing(t *testing.T) {
	r := start(t, "read; seq 100000; exit 5")
	var usual unix.Rlimit
	must(t, unix.Prlimit(r.HolderPID, unix.RLIMIT_FSIZE, nil, &usual))
	must(t, unix.Prlimit(r.HolderPID, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 50_000, Max: usual.Max}, nil))
	r.write("\n")
	eventually(t, "a stall", func() bool { return strings.Contains(r.Stalled(), "file too large") })
	must(t, r.Pause())
	must(t, r.Resume())
	must(t, unix.Prlimit(r.HolderPID, unix.RLIMIT_FSIZE, &usual, nil))
	r.until(Paused)
	r.until(Resumed)
	if f := r.exit(); f.ExitCode != 5 {
		t.Fatalf("got %+v", f)
	}
	r.wantOutput("\r\n" + counted(100000, "\r\n"))
}
