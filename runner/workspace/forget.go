package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Forget frees what only owner kept. The latest state of a workspace stays for as long as
// any other owner, or a snapshot that has none yet, uses that workspace.
func (s *Store) Forget(ctx context.Context, owner string) error {
	vaults, err := s.allVaults()
	for _, v := range vaults {
		if _, statErr := os.Stat(v.path(ownersDir, fileName(owner))); statErr == nil {
			err = errors.Join(err, v.forget(ctx, owner))
		}
	}
	if err != nil {
		return fmt.Errorf("free snapshots: %w", err)
	}
	return nil
}

func (s *Store) allVaults() ([]*vault, error) {
	dirs, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var vaults []*vault
	for _, dir := range dirs {
		if dir.IsDir() {
			vaults = append(vaults, s.vault(dir.Name()))
		}
	}
	return vaults, err
}

func (v *vault) forget(ctx context.Context, owner string) error {
	v.inUse.Lock()
	defer v.inUse.Unlock()
	if err := os.RemoveAll(v.path(ownersDir, fileName(owner))); err != nil {
		return err
	}
	if journals, err := namesIn(v.path(journalsDir)); err != nil || len(journals) > 0 {
		return err // an unsettled restore needs its content
	}
	kept, err := v.keptSnapshots()
	if err != nil {
		return err
	}
	if len(kept) == 0 {
		v.last.Store(nil)
		return os.RemoveAll(v.dir)
	}
	if last := v.last.Load(); last != nil {
		kept = append(kept, last.id.String())
	}
	live := liveSet{objects: map[objectID]bool{}, folders: map[objectID]bool{}}
	for _, id := range kept {
		root, err := Snapshot{ID: id}.root()
		if err == nil {
			err = errors.Join(ctx.Err(), live.mark(v, root))
		}
		if err != nil {
			return err
		}
	}
	return filepath.WalkDir(v.path(objectsDir), func(path string, d fs.DirEntry, err error) error {
		if id, idErr := parseID(filepath.Base(filepath.Dir(path)) + filepath.Base(path)); idErr == nil && !live.objects[id] {
			return os.Remove(path)
		}
		return err
	})
}

// keptSnapshots returns the ids that owners and leases hold, and drops expired leases.
func (v *vault) keptSnapshots() (ids []string, err error) {
	expiry := time.Now().Add(-leaseLifetime).UnixNano()
	for _, dir := range []string{ownersDir, leasesDir} {
		names, err := namesIn(v.path(dir))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if dir == leasesDir && stampOfPath(v.path(dir, name)).mtime < expiry {
				os.Remove(v.path(dir, name))
			}
			held, err := v.list(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			ids = append(ids, held...)
		}
	}
	return ids, nil
}

// liveSet tells folders apart, because a file may have the very bytes of a folder's record.
type liveSet struct{ objects, folders map[objectID]bool }

func (l liveSet) mark(v *vault, e entry) error {
	l.objects[e.id] = true
	if !e.kind.hasNames() || l.folders[e.id] {
		return nil
	}
	l.folders[e.id] = true
	inside, err := v.entries(e)
	for _, child := range inside {
		err = errors.Join(err, l.mark(v, child))
	}
	return err
}

// namesIn lists a folder, which may be missing.
func namesIn(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(0)
}
