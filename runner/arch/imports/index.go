package imports

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"viewport/runner/workspace/ignore"
)

const (
	maxEntries = 500_000
	// Files are parsed together until there are this many, or they hold this much.
	batchFiles, batchBytes = 500, 4 << 20
)

// index is what is known of one workspace.
type index struct {
	root    string
	parser  []string
	busy    chan struct{}
	folders map[string]*folder
}

type folder struct {
	stamp    stamp
	rulesKey uint64
	entries  []entry // by name
}

type entry struct {
	name    string
	kind    fs.FileMode
	lang    language
	ignored bool
	source  *source
}

func (f *folder) find(name string) *entry {
	if f != nil {
		if at, found := slices.BinarySearchFunc(f.entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) }); found {
			return &f.entries[at]
		}
	}
	return nil
}

// scan is one pass over a workspace. It checks every folder, and every file of one language, and reads those that changed.
type scan struct {
	ctx      context.Context
	lang     language
	parser   []string
	previous map[string]*folder
	workers  *errgroup.Group

	mu         sync.Mutex
	folders    map[string]*folder
	unread     []string
	entries    int
	batch      []unparsed
	batchBytes int
}

// query brings the index up to date for a language, and then calls ask, which has it to itself.
func (x *index) query(ctx context.Context, lang language, ask func(*query)) error {
	select {
	case x.busy <- struct{}{}:
		defer func() { <-x.busy }()
	case <-ctx.Done():
		return ctx.Err()
	}
	root, err := os.OpenRoot(x.root)
	if err != nil {
		return err
	}
	defer root.Close()
	top, err := root.Open(".")
	if err != nil {
		return err
	}
	s := &scan{lang: lang, parser: x.parser, previous: x.folders, folders: make(map[string]*folder, len(x.folders))}
	s.workers, s.ctx = errgroup.WithContext(ctx)
	s.workers.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	s.workers.Go(func() error { return s.visit(top, ".", ignore.New(false)) })
	err = s.workers.Wait()
	s.parse(lang, s.batch) // also after a failure, since these files already count as read
	x.folders = s.folders
	if err == nil {
		ask(newQuery(root, s))
	}
	return err
}

// visit closes dir.
func (s *scan) visit(dir *os.File, name string, rules *ignore.Rules) error {
	defer dir.Close()
	fd := int(dir.Fd())
	f, err := s.list(dir, fd, name)
	if err != nil {
		s.skip(name)
		return nil
	}
	if name != "." && f.find("pyvenv.cfg") != nil || path.Base(name) == "vendor" && f.find("modules.txt") != nil {
		return nil // installed dependencies
	}
	rules = f.judge(fd, name, rules)
	s.mu.Lock()
	s.folders[name] = f
	s.entries += len(f.entries)
	tooLarge := s.entries > maxEntries
	s.mu.Unlock()
	if tooLarge {
		return ErrTooLarge
	}
	for i := range f.entries {
		switch e := &f.entries[i]; {
		case e.ignored:
		case e.kind.IsDir():
			if err := s.descend(fd, path.Join(name, e.name), rules); err != nil {
				return err
			}
		case e.lang == s.lang && e.lang != other:
			s.refresh(fd, e)
		}
	}
	return s.ctx.Err()
}

func (s *scan) descend(parent int, name string, rules *ignore.Rules) error {
	dir, err := openIn(parent, path.Base(name), unix.O_DIRECTORY)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.skip(name)
		}
		return nil
	}
	if visit := func() error { return s.visit(dir, name, rules) }; !s.workers.TryGo(visit) {
		return visit()
	}
	return nil
}

func (s *scan) skip(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread = append(s.unread, name+"/")
}

// list reads a folder's names, unless they are as they were.
func (s *scan) list(dir *os.File, fd int, name string) (*folder, error) {
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return nil, err
	}
	before := s.previous[name]
	if before != nil && before.stamp == stampOf(&st) {
		return before, nil
	}
	f := &folder{stamp: stampOf(&st).settled()}
	names, err := dir.ReadDir(-1)
	for _, listed := range names {
		e := entry{name: listed.Name(), kind: listed.Type()}
		if e.kind.IsRegular() {
			e.lang = languageOf(e.name)
		}
		if known := before.find(e.name); known != nil {
			e.source = known.source
		}
		f.entries = append(f.entries, e)
	}
	slices.SortFunc(f.entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	return f, err
}

// judge marks what is ignored, unless the rules are as they were, and gives the rules for the folders below.
func (f *folder) judge(fd int, name string, rules *ignore.Rules) *ignore.Rules {
	prefix := name + "/"
	if name == "." {
		prefix = ""
	}
	if f.find(".gitignore") != nil {
		text, _ := readText(openIn(fd, ".gitignore", 0)) // git too passes over one that it cannot read
		rules = rules.With(prefix, text)
	}
	if key := rules.Key() | 1; f.rulesKey != key { // zero is a folder that was never judged
		f.rulesKey = key
		for i, e := range f.entries {
			f.entries[i].ignored = e.name == ".git" || e.name == "node_modules" || rules.Excludes(prefix+e.name, e.kind.IsDir())
		}
	}
	return rules
}

func (s *scan) refresh(fd int, e *entry) {
	var st unix.Stat_t
	err := unix.Fstatat(fd, e.name, &st, unix.AT_SYMLINK_NOFOLLOW)
	if err == nil && e.source != nil && e.source.stamp == stampOf(&st) {
		return
	}
	e.source = &source{stamp: stampOf(&st).settled()}
	text, err := readText(openIn(fd, e.name, 0))
	if err != nil {
		e.source.stamp, e.source.problem = stamp{}, err.Error()
		return
	}
	var full []unparsed
	s.mu.Lock()
	s.batch, s.batchBytes = append(s.batch, unparsed{e.name, text, e.source}), s.batchBytes+len(text)
	if len(s.batch) >= batchFiles || s.batchBytes >= batchBytes {
		full, s.batch, s.batchBytes = s.batch, nil, 0
	}
	s.mu.Unlock()
	s.parse(s.lang, full)
}
