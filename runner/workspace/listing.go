package workspace

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// listing is a folder's names in order, with the verdict of the ignore rules on each.
type listing struct {
	names             []listed
	hasGit, hasIgnore bool
	stamp             stamp
	rulesKey          uint64
}

type listed struct {
	name           string
	isDir, ignored bool
}

// list returns the listing of an open folder, and extends sc with the folder's own rules.
// It reads names only if the folder changed, and judges them only if it or the rules did.
func (s *scan) list(fd int, path string, previous *folder, sc *scope) (*listing, error) {
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return nil, err
	}
	var l *listing
	if previous != nil && previous.listing != nil && previous.listing.stamp == stampOf(&st) {
		l = previous.listing
	} else {
		l = &listing{stamp: stampOf(&st).settled(s.started)}
		if err := s.readNames(l, path, sc.share); err != nil {
			return nil, err
		}
	}

	prefix := join(path, "")
	if l.hasGit || path == "" {
		if err := s.enterRepository(prefix, sc); err != nil {
			s.fail(err)
			return nil, err
		}
	}
	if l.hasIgnore {
		sc.rules = sc.rules.With(prefix, readSmallFile(s.abs(prefix+".gitignore"), unix.O_NOFOLLOW))
	}
	if l.rulesKey == sc.rules.Key() {
		return l, nil
	}
	judged := *l
	judged.names, judged.rulesKey = slices.Clone(l.names), sc.rules.Key()
	for i, n := range judged.names {
		if s.ctx.Err() != nil {
			return nil, s.ctx.Err()
		}
		judged.names[i].ignored = sc.rules.Excludes(prefix+n.name, n.isDir) || isPrivateInspection(n.name)
	}
	return &judged, nil
}

// isPrivateInspection knows PtcRunner's private records, which Viewport must never store.
func isPrivateInspection(name string) bool {
	return strings.HasSuffix(name, ".inspection.jsonl") || strings.HasSuffix(name, ".private.jsonl") || strings.HasSuffix(name, ".ptcins")
}

func (s *scan) readNames(l *listing, path string, sh *share) error {
	dir, err := os.OpenFile(s.abs(path), os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer dir.Close()
	for {
		batch, err := dir.ReadDir(1024)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for _, e := range batch {
			if isGitDir(e.Name()) {
				l.hasGit = true
				continue
			}
			l.hasIgnore = l.hasIgnore || e.Name() == ".gitignore"
			l.names = append(l.names, listed{name: e.Name(), isDir: e.IsDir()})
		}
		if int64(len(l.names)) > s.limits.files {
			return s.overflow(sh)
		}
	}
	slices.SortFunc(l.names, func(a, b listed) int { return strings.Compare(a.name, b.name) })
	return nil
}

// enterRepository starts afresh at a nested checkout, as git does when run inside it.
func (s *scan) enterRepository(prefix string, sc *scope) (err error) {
	repo := s.repository(prefix)
	if repo == nil {
		return nil
	}
	sc.repo = repo
	sc.tracked = sync.OnceValue(func() pathSet {
		paths, err := repo.tracked(s.ctx)
		if err != nil {
			s.fail(err)
		}
		return paths
	})
	sc.rules, err = repo.excludes(s.ctx, s.abs(prefix))
	return err
}

// wanted reports whether an ignored file belongs in the snapshot all the same.
func (s *scan) wanted(path string, sc scope) bool {
	return s.pins.has(path) || sc.tracked().has(path)
}

// wantedNames lists what to look at in an ignored folder, which is never read. Names from
// the last scan stay, so that "git rm" shows as a deletion.
func (s *scan) wantedNames(path string, previous *folder, sc scope) []listed {
	names := slices.Concat(s.pins.namesIn(path+"/"), sc.tracked().namesIn(path+"/"))
	if previous != nil && previous.listing == nil {
		for _, it := range previous.items {
			if it.kind != kindAbsent {
				names = append(names, it.name)
			}
		}
	}
	slices.Sort(names)
	var wanted []listed
	for _, name := range slices.Compact(names) {
		if validPath(name) { // a crafted index can hold ".."
			wanted = append(wanted, listed{name: name, ignored: true})
		}
	}
	return wanted
}
