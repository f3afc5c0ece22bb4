package hold

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

// shortAlias gives a short path that leads to dir until it is released.
func shortAlias(dir string) (alias string, release func(), err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", nil, err
	}
	private, err := os.MkdirTemp("/tmp", "viewport") // $TMPDIR may itself be too long
	if err != nil {
		return "", nil, err
	}
	alias = filepath.Join(private, "run")
	release = func() { os.RemoveAll(private) }
	if err := os.Symlink(dir, alias); err != nil {
		release()
		return "", nil, err
	}
	return alias, release, nil
}

// prepareParent has nothing to do: macOS has no subreapers.
func prepareParent() error { return nil }
