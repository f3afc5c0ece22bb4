package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Snapshot names the state of a workspace at one moment. Store it whole; it survives JSON.
type Snapshot struct {
	ID     string // equal for equal states
	Head   string // the commit checked out, if any
	Branch string
	Lease  string // keeps the snapshot for 30 days, or until a Diff gives it an owner
}

func (s Snapshot) root() (entry, error) {
	id, err := parseID(s.ID)
	return entry{kind: kindFolder, id: id, gaps: true}, err
}

func leaseFile(lease string) string { return filepath.Join(leasesDir, fileName(lease)) }

// Snapshot records the workspace as it is now. The first one reads every file; later ones
// read only what changed. A workspace that is too big gives a *LimitError.
func (w *Workspace) Snapshot(ctx context.Context) (Snapshot, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, snapshotTimeout,
		&LimitError{fmt.Sprintf("takes more than %.0f seconds to read", snapshotTimeout.Seconds())})
	defer cancel()
	if err := w.busy.Acquire(ctx, 1); err != nil {
		return Snapshot{}, context.Cause(ctx)
	}
	defer w.busy.Release(1)
	defer w.vault.use()()
	if w.root == w.dataDir {
		return Snapshot{}, errors.New("changes are not recorded in Viewport's own data folder")
	}
	if err := w.vault.create(); err != nil {
		return Snapshot{}, fmt.Errorf("prepare snapshot storage: %w", err)
	}

	snap := Snapshot{Lease: rand.Text()}
	group, ctx := errgroup.WithContext(ctx)
	if dirs, ok := findGitDirs(w.root); ok {
		group.Go(func() (err error) {
			if snap.Head, err = readOnlyGit(dirs.own).answer(ctx, "rev-parse", "--quiet", "--verify", "HEAD"); err != nil {
				return err
			}
			branch, err := dirs.branch(ctx)
			snap.Branch = strings.ToValidUTF8(branch, "\ufffd")
			return err
		})
	}
	group.Go(func() error {
		id, err := w.record(ctx)
		snap.ID = id.String()
		return err
	})
	if err := group.Wait(); err != nil {
		return Snapshot{}, err
	}
	if err := w.vault.addToList(leaseFile(snap.Lease), snap.ID); err != nil {
		return Snapshot{}, fmt.Errorf("store snapshot: %w", err)
	}
	return snap, nil
}

// record lists everything before it reads anything, so that a refusal is quick and costs no disk.
func (w *Workspace) record(ctx context.Context) (objectID, error) {
	if err := w.dropLostLenders(); err != nil {
		return objectID{}, err
	}
	s, err := w.newScan(ctx)
	if err != nil {
		return objectID{}, err
	}
	defer s.fail(nil)
	root, err := s.walk(w.vault.last.Load())
	if err != nil {
		return objectID{}, err
	}
	if err := s.readAll(); err != nil {
		return objectID{}, err
	}
	if err := w.vault.seal(root); err != nil {
		return objectID{}, fmt.Errorf("store snapshot: %w", err)
	}
	w.vault.last.Store(root)
	if w.idle != nil {
		w.idle.Stop()
	}
	w.idle = time.AfterFunc(cacheLifetime, func() {
		w.vault.last.Store(nil)
		w.repos.Clear()
	})
	return root.id, nil
}

// dropLostLenders has every file read again if a repository that lent content is gone.
func (w *Workspace) dropLostLenders() error {
	return w.vault.editList(lendersFile, func(lenders []string) []string {
		return slices.DeleteFunc(lenders, func(dir string) bool {
			_, err := os.Stat(dir)
			if err != nil {
				w.vault.last.Store(nil)
			}
			return err != nil
		})
	})
}

// seal stores the records of f and the folders below it, where they differ from the last scan.
func (v *vault) seal(f *folder) error {
	for i := range f.items {
		it := &f.items[i]
		if it.sub != nil {
			if err := v.seal(it.sub); err != nil {
				return err
			}
			it.id, it.gaps = it.sub.id, it.sub.gaps
		}
		f.gaps = f.gaps || it.gaps
	}
	previous := f.previous
	f.previous = nil
	if previous != nil && slices.EqualFunc(f.items, previous.items, func(a, b item) bool { return a.entry == b.entry }) {
		f.id = previous.id
		return nil
	}
	es := make(entries, len(f.items))
	for i, it := range f.items {
		es[i] = it.entry
	}
	var err error
	f.id, err = v.putEntries(es)
	return err
}
