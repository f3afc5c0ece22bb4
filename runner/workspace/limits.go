package workspace

import (
	"fmt"
	"time"
)

const (
	mib = 1 << 20

	snapshotTimeout = 2 * time.Minute
	queryTimeout    = 20 * time.Second // git calls that only read the user's repository
	diffTimeout     = 2 * time.Minute
	worktreeTimeout = 10 * time.Minute // checkouts, and commits that run the user's hooks

	maxOmissions  = 100
	maxPins       = 10_000
	maxIgnoreFile = mib
	cacheLifetime = time.Hour
	leaseLifetime = 30 * 24 * time.Hour
)

// limits bound one snapshot. A file or top-level folder past its limit is left out; a
// workspace past its own is refused. Ignored paths count toward none of them.
type limits struct {
	fileBytes int64

	folderFiles, files                   int64
	folderUntrackedBytes, untrackedBytes int64 // not seen before and not in git, so it must be copied
	readBytes                            int64 // not seen before

	// A snapshot copies this much before it starts to borrow committed files from git.
	copyFirstFiles, copyFirstBytes int64
}

func defaultLimits() limits {
	return limits{
		fileBytes:   16 * mib,
		folderFiles: 150_000, files: 300_000,
		folderUntrackedBytes: 256 * mib, untrackedBytes: 512 * mib,
		readBytes:      8192 * mib,
		copyFirstFiles: 500, copyFirstBytes: 16 * mib,
	}
}

// LimitError says that a workspace is too big for a snapshot. Its text is fit to show.
type LimitError struct{ Limit string }

func (e *LimitError) Error() string {
	return fmt.Sprintf("changes are not recorded because this folder %s: start in a smaller one, or list its bulk in .gitignore", e.Limit)
}
