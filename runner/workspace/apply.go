package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// Most of a write is the wait for its sync, and a disk serves several of those at once.
const parallelWrites = 8

// carryOut takes every step of p that is not yet taken, and stops at a path that is on
// neither side. It can be repeated after a crash at any point.
func (w *Workspace) carryOut(p plan) error {
	return w.apply(p, func(s step) error { return &ConflictError{[]string{s.Path}} })
}

// takeBack reverses the steps of p that were taken, and leaves alone what others have changed.
func (w *Workspace) takeBack(p plan) error {
	return w.apply(p.reversed(), func(step) error { return nil })
}

func (w *Workspace) apply(p plan, onStranger func(step) error) error {
	root, err := os.OpenRoot(w.root) // whatever is swapped for a symlink meanwhile, writes stay inside
	if err != nil {
		return err
	}
	defer root.Close()
	wr := writer{root: root, vault: w.vault, key: p.Key, perms: map[string]uint32{}}
	for _, f := range p.Folders {
		wr.perms[f.Path] = f.Perm
	}
	for _, s := range p.Steps {
		if w.blockedBy(s.Path) == "" {
			_ = root.Remove(wr.tempPath(s.Path)) // there only after a crash
		}
	}
	take := func(removals bool) (failure error) {
		writes, failed := errgroup.WithContext(context.Background())
		writes.SetLimit(parallelWrites)
		defer func() { failure = errors.Join(failure, writes.Wait()) }()
		for _, s := range p.Steps {
			if s.To.exists() == removals || failed.Err() != nil {
				continue
			}
			var err error
			switch now, ok := w.sideOnDisk(s.Path, s.From, s.To); {
			case ok && now.is(s.To, s.From):
			case !ok || !now.is(s.From, s.To) || !s.From.exists() && !w.hasRoom(s.Path, nil):
				err = onStranger(s)
			case removals:
				err = root.Remove(s.Path)
			default:
				if err = wr.makeRoom(s.Path); err == nil {
					writes.Go(func() error { return s.failed(wr.write(s.Path, s.To)) })
				}
			}
			if err != nil {
				return s.failed(err)
			}
		}
		return nil
	}
	// Removals go first, because a file may take the place of a folder, or the reverse.
	if err := take(true); err != nil {
		return err
	}
	if err := take(false); err != nil {
		return err
	}
	for _, f := range slices.Backward(p.Folders) {
		if !f.Made && validPath(f.Path) && w.blockedBy(f.Path) == "" {
			_ = unix.Rmdir(w.abs(f.Path)) // stays if anything else is in it
		}
	}
	return nil
}

func (s step) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("restore %q: %w", s.Path, err)
}

// writer puts single files in place, each in one atomic step.
type writer struct {
	root  *os.Root
	vault *vault
	key   string            // the journal's, by which temporary files are found again after a crash
	perms map[string]uint32 // of folders that may have to be made
}

func (wr writer) tempPath(p string) string {
	return path.Join(path.Dir(p), ".viewport-"+fileName(wr.key+p))
}

func (wr writer) makeRoom(p string) error {
	if err := wr.makeFolder(path.Dir(p)); err != nil {
		return err
	}
	return wr.removeEmptyFolders(p)
}

func (wr writer) write(p string, side Side) error {
	content, err := wr.vault.blob(side.Blob)
	if err != nil {
		return err
	}
	temp := wr.tempPath(p)
	if side.Mode == modeSymlink {
		err = wr.root.Symlink(string(content), temp)
	} else {
		err = wr.create(temp, content, side.Perm)
	}
	if err == nil {
		err = wr.root.Rename(temp, p)
	}
	if err != nil {
		_ = wr.root.Remove(temp)
	}
	return err
}

func (wr writer) create(p string, content []byte, perm uint32) error {
	f, err := wr.root.OpenFile(p, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, f.Chmod(fileMode(perm)), f.Sync(), f.Close())
}

func (wr writer) makeFolder(dir string) error {
	if _, err := wr.root.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := wr.makeFolder(path.Dir(dir)); err != nil {
		return err
	}
	perm, known := wr.perms[dir]
	if !known {
		return wr.root.Mkdir(dir, 0o777)
	}
	perm |= 0o700 // it has yet to be filled
	if err := wr.root.Mkdir(dir, fileMode(perm).Perm()); err != nil {
		return err
	}
	return wr.root.Chmod(dir, fileMode(perm))
}

// removeEmptyFolders clears the way for a file at p. It fails rather than remove a file.
func (wr writer) removeEmptyFolders(p string) error {
	if info, _ := wr.root.Lstat(p); info == nil || !info.IsDir() {
		return nil
	}
	dir, err := wr.root.Open(p)
	if err != nil {
		return err
	}
	names, err := dir.Readdirnames(0)
	err = errors.Join(err, dir.Close())
	for _, name := range names {
		err = errors.Join(err, wr.removeEmptyFolders(p+"/"+name))
	}
	if err != nil {
		return err
	}
	return wr.root.Remove(p)
}

func fileMode(perm uint32) fs.FileMode {
	mode := fs.FileMode(perm).Perm()
	if perm&unix.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if perm&unix.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if perm&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	return mode
}
