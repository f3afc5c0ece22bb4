package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"viewport/runner/workspace/ignore"
)

// folder is a scanned folder, with what lets the next scan skip work. Once sealed it never changes.
type folder struct {
	items    []item
	id       objectID
	gaps     bool
	listing  *listing // nil for an ignored folder
	previous *folder  // until sealed
}

type item struct {
	entry
	stamp stamp
	sub   *folder
}

func (f *folder) find(name string, likelyAt int) item {
	if f == nil {
		return item{}
	}
	if likelyAt < len(f.items) && f.items[likelyAt].name == name {
		return f.items[likelyAt]
	}
	if i, found := slices.BinarySearchFunc(f.items, name, func(it item, name string) int { return strings.Compare(it.name, name) }); found {
		return f.items[i]
	}
	return item{}
}

// scope is what a folder inherits from those above it.
type scope struct {
	repo    *repository
	rules   *ignore.Rules
	tracked func() pathSet
	share   *share // nil at the root
}

// scan is one pass over a workspace.
type scan struct {
	*Workspace
	ctx     context.Context
	fail    context.CancelCauseFunc
	started time.Time
	pins    pathSet
	data    string // the data folder, relative to the root
	workers chan struct{}
	files   atomic.Int64

	mu     sync.Mutex
	shares []*share // the first is for the files in the root itself
}

func (w *Workspace) newScan(ctx context.Context) (*scan, error) {
	pins, err := w.vault.list(pinsFile)
	if err != nil {
		return nil, err
	}
	slices.Sort(pins)
	s := &scan{
		Workspace: w, started: time.Now(), pins: pins, shares: []*share{{}},
		workers: make(chan struct{}, min(runtime.GOMAXPROCS(0), 8)),
	}
	s.data, _ = w.relative(w.dataDir)
	s.ctx, s.fail = context.WithCancelCause(ctx)
	return s, nil
}

// walk finds every name and its stamp, and notes which files need reading.
func (s *scan) walk(previous *folder) (*folder, error) {
	root, err := s.folder("", false, previous, scope{})
	switch {
	case s.ctx.Err() != nil:
		return nil, context.Cause(s.ctx)
	case err != nil:
		return nil, fmt.Errorf("read the workspace: %w", err)
	}
	return root, nil
}

func (s *scan) folder(path string, ignored bool, previous *folder, sc scope) (*folder, error) {
	fd, err := unix.Open(s.abs(path), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: s.abs(path), Err: err}
	}
	f := &folder{previous: previous}
	var names []listed
	if ignored {
		names = s.wantedNames(path, previous, sc)
	} else if f.listing, err = s.list(fd, path, previous, &sc); err == nil {
		names = f.listing.names
	}
	if err == nil {
		err = s.statAll(f, fd, path, names, sc)
	}
	unix.Close(fd)
	if err != nil {
		return nil, err
	}

	var subfolders sync.WaitGroup
	for i := range f.items {
		if it := &f.items[i]; it.kind.hasNames() {
			descend := func() { s.descend(it, join(path, it.name), previous.find(it.name, i).sub, sc) }
			select {
			case s.workers <- struct{}{}:
				subfolders.Go(func() { descend(); <-s.workers })
			default:
				descend()
			}
		}
	}
	subfolders.Wait()
	return f, nil
}

func (s *scan) descend(it *item, path string, previous *folder, sc scope) {
	if sc.share == nil {
		sc.share = s.newShare(it)
	}
	ignored := it.kind == kindIgnoredFolder
	if s.stopped(sc.share) || ignored && len(s.wantedNames(path, previous, sc)) == 0 {
		return
	}
	var err error
	it.sub, err = s.folder(path, ignored, previous, sc)
	if err != nil && !errors.Is(err, unix.ENOENT) {
		it.kind, it.gaps = kindUnreadableFolder, true
	}
}

// statAll fills f with an item per name, reusing the content of files whose stamp is unchanged.
func (s *scan) statAll(f *folder, fd int, dir string, names []listed, sc scope) error {
	f.items = make([]item, 0, len(names)) // never regrown, so pointers into it stay valid
	var unread []unreadFile
	var st unix.Stat_t
	for _, n := range names {
		if !n.isDir && isApprovalToken(dir, n.name) {
			continue
		}
		if f.listing != nil && n.ignored && !n.isDir && !s.wanted(join(dir, n.name), sc) {
			f.items = append(f.items, item{entry: entry{name: n.name, kind: kindIgnoredFile}})
			continue
		}
		if !s.count(sc.share) {
			return nil
		}
		switch err := unix.Fstatat(fd, n.name, &st, unix.AT_SYMLINK_NOFOLLOW); {
		case errors.Is(err, unix.ENOENT):
			if f.listing == nil {
				f.items = append(f.items, item{entry: entry{name: n.name}})
			}
			continue
		case err != nil:
			return err
		}
		it := item{entry: s.entryOf(n.name, &st)}
		switch {
		case it.kind == kindFolder && (join(dir, n.name) == s.data || isSidecarQueue(dir, n.name)), it.kind == kindFile && isDecisionLog(dir, n.name):
			continue
		case it.kind == kindFolder && n.ignored && !sc.tracked().has(join(dir, n.name)): // a tracked folder is a submodule
			it.kind = kindIgnoredFolder
		case it.kind.hasContent():
			if before := f.previous.find(n.name, len(f.items)); before.stamp == stampOf(&st) && before.kind.hasContent() {
				it = before
				break
			}
			it.stamp = stampOf(&st).settled(s.started)
			unread = append(unread, unreadFile{&f.items[:len(f.items)+1][len(f.items)], join(dir, n.name), sc})
		}
		f.items = append(f.items, it)
	}
	s.queue(sc.share, unread)
	return nil
}

// isDecisionLog knows the files that Viewport itself writes while Pi works, which a repository may track.
func isDecisionLog(dir, name string) bool {
	return (name == "decisions.jsonl" || name == "latest.md") && strings.HasSuffix("/"+dir, "/.pi/diff-review")
}

// isSidecarQueue knows the folder in which DiffViewer's hooks leave their reports.
func isSidecarQueue(dir, name string) bool {
	return name == "turns" && strings.HasSuffix("/"+dir, "/.diffviewer")
}

// entryOf describes a name by its status alone; content and folder ids come later.
func (w *Workspace) entryOf(name string, st *unix.Stat_t) entry {
	e := entry{name: name, perm: uint16(st.Mode & 0o7777)}
	switch format := st.Mode & unix.S_IFMT; {
	case format == unix.S_IFDIR:
		e.kind = kindFolder
	case format == unix.S_IFLNK:
		e.kind, e.size, e.perm = kindSymlink, st.Size, 0
	case format != unix.S_IFREG:
		e.kind, e.perm = kindIgnoredFile, 0
	case st.Size > w.limits.fileBytes:
		e.kind, e.size, e.mtime = kindLargeFile, st.Size, st.Mtim.Nano()
	default:
		e.kind, e.size = kindFile, st.Size
	}
	return e
}
