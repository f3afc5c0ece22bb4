package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// What a vault holds, beside the HEAD and refs that make git accept it as a repository.
const (
	objectsDir  = "objects"  // file contents and folder records, as loose git blobs
	ownersDir   = "owners"   // per owner, the snapshots it keeps
	leasesDir   = "leases"   // snapshots that no owner has claimed yet
	journalsDir = "journals" // restores in progress
	tempDir     = "tmp"
	pinsFile    = "pins"    // paths to include even when ignored
	lendersFile = "lenders" // object directories that snapshots borrow from
)

// vault is the storage of one workspace.
type vault struct {
	dir string

	inUse   sync.RWMutex // read-locked by every operation, write-locked to free objects
	listsMu sync.Mutex
	last    atomic.Pointer[folder] // the latest scan, which makes the next one cheap
}

func (v *vault) path(elements ...string) string {
	return filepath.Join(v.dir, filepath.Join(elements...))
}

// use holds off the freeing of objects until the function it returns is called.
func (v *vault) use() (done func()) {
	v.inUse.RLock()
	return v.inUse.RUnlock
}

// create is cheap to repeat, and mends a copy that dropped the empty folders.
func (v *vault) create() error {
	for _, dir := range []string{objectsDir, ownersDir, leasesDir, journalsDir, tempDir, "refs"} {
		if err := os.MkdirAll(v.path(dir), 0o700); err != nil {
			return err
		}
	}
	if stampOfPath(v.path("HEAD")).size > 0 {
		return nil
	}
	v.last.Store(nil)
	return writeAtomically(v.path(tempDir), v.path("HEAD"), []byte("ref: refs/heads/none\n"))
}

// git works on the vault's objects and those in alternates, under nobody's settings.
func (v *vault) git(alternates ...string) git {
	quoted := make([]string, len(alternates))
	for i, dir := range alternates {
		quoted[i] = quote(dir)
	}
	return git{
		dir: v.dir, timeout: diffTimeout,
		flags: []string{"--git-dir=.", "-c", "core.bare=true", "-c", "core.attributesFile=" + os.DevNull},
		env: []string{
			"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
			"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(quoted, ":"),
		},
	}
}

// list reads a file of quoted lines. A missing file is an empty list.
func (v *vault) list(name string) ([]string, error) {
	text, err := os.ReadFile(v.path(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var values []string
	for line := range strings.SplitSeq(string(text), "\n") {
		if value, err := strconv.Unquote(line); err == nil {
			values = append(values, value)
		}
	}
	return values, nil
}

// editList replaces a list with what edit makes of it.
func (v *vault) editList(name string, edit func([]string) []string) error {
	v.listsMu.Lock()
	defer v.listsMu.Unlock()
	before, err := v.list(name)
	if err != nil {
		return err
	}
	after := edit(slices.Clone(before))
	if slices.Equal(before, after) {
		return nil
	}
	var text []byte
	for _, value := range after {
		text = append(strconv.AppendQuote(text, value), '\n')
	}
	return writeAtomically(v.path(tempDir), v.path(name), text)
}

func (v *vault) addToList(name string, values ...string) error {
	return v.editList(name, func(list []string) []string { return appendMissing(list, values) })
}

func appendMissing(list, values []string) []string {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// writeAtomically does not sync, which a snapshot of many files could not afford.
func writeAtomically(scratch, path string, data []byte) error {
	f, err := os.CreateTemp(scratch, "")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		os.Remove(f.Name())
	}
	return err
}
