package diffviewer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"viewport/runner"
	"viewport/runner/feed"
)

const (
	ownFolder, turnsFolder = ".diffviewer", ".diffviewer/turns"
	// gatherFor merges a burst of changes into one look.
	gatherFor   = 20 * time.Millisecond
	maxProblems = 20
)

// sidecars waits for sidecars in the known workspaces, and does nothing until a folder changes.
type sidecars struct {
	*Protocol
	ctx     context.Context
	cancel  context.CancelFunc
	stopped chan struct{}

	watcher *fsnotify.Watcher
	roots   []string
	seen    map[string]bool // the runs whose workspaces have been considered
	changed map[string]bool // the roots to look at

	mu       sync.Mutex
	problems map[string]map[string]problem // by root and path
}

// problem is why a file was left. It is not read again until it changes.
type problem struct {
	text     string
	size     int64
	modified time.Time
}

func newSidecars(p *Protocol) *sidecars {
	s := &sidecars{
		Protocol: p, stopped: make(chan struct{}),
		seen: map[string]bool{}, changed: map[string]bool{}, problems: map[string]map[string]problem{},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

func (s *sidecars) start() {
	changes := s.runner.Feed.Listen(feed.Topic{Kind: feed.Run}, feed.Topic{Kind: listChanged})
	go func() {
		defer close(s.stopped)
		defer changes.Close()
		if err := runner.Recover(func() error { return s.follow(changes) }); err != nil {
			s.setProblems("", map[string]problem{"Sidecars are not being read": {text: err.Error()}})
		}
	}()
}

func (s *sidecars) close() {
	s.cancel()
	<-s.stopped
}

func (s *sidecars) follow(changes *feed.Listener) (err error) {
	if s.watcher, err = fsnotify.NewWatcher(); err != nil {
		return err
	}
	defer s.watcher.Close()
	s.loadRoots()
	var due <-chan time.Time
	for {
		if due == nil && len(s.changed) > 0 {
			due = time.After(gatherFor)
		}
		select {
		case <-s.ctx.Done():
			return nil
		case <-changes.C:
			if s.anyNew(changes.Take()) {
				s.loadRoots()
			}
		case event := <-s.watcher.Events:
			if root, _, found := strings.Cut(event.Name, "/"+ownFolder); found && slices.Contains(s.roots, root) {
				s.changed[root] = true
			}
		case err := <-s.watcher.Errors:
			slog.Warn("changes to sidecars were missed, so all are looked at again", "error", err)
			for _, root := range s.roots {
				s.changed[root] = true
			}
		case <-due:
			for root := range s.changed {
				s.look(root)
			}
			clear(s.changed)
			due = nil
		}
	}
}

// anyNew reports whether the list of workspaces may have changed.
func (s *sidecars) anyNew(topics []feed.Topic) (isNew bool) {
	for _, topic := range topics {
		isNew = isNew || topic.Kind == listChanged || !s.seen[topic.ID]
		s.seen[topic.ID] = true
	}
	return isNew
}

func (s *sidecars) loadRoots() {
	defer s.runner.Feed.Publish(Changed, "")
	roots, err := s.known()
	if err != nil {
		clear(s.seen) // so the next change of any run tries again
		return
	}
	watched := s.watcher.WatchList()
	rootOf := func(dir string) string { root, _, _ := strings.Cut(dir, "/"+ownFolder); return root }
	for _, dir := range watched {
		if !slices.Contains(roots, rootOf(dir)) {
			_ = s.watcher.Remove(dir) // it may have gone by itself
			s.setProblems(rootOf(dir), nil)
		}
	}
	for _, root := range roots {
		if !slices.Contains(watched, root) {
			s.changed[root] = true
		}
	}
	s.roots = roots
}

// look takes a workspace's sidecars. Each folder is watched before it is listed, so none is missed.
func (s *sidecars) look(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return // it is gone
	}
	defer root.Close()
	s.mu.Lock()
	earlier, problems := s.problems[dir], map[string]problem{}
	s.mu.Unlock()
	defer s.setProblems(dir, problems)
	enter := func(name string) bool {
		info, err := root.Lstat(name)
		if err == nil && info.IsDir() {
			err = s.watcher.Add(filepath.Join(dir, name))
		} else if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			err = errors.New("it is a link, which is not followed")
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems[filepath.Join(dir, name)] = problem{text: err.Error()}
		}
		return info != nil && info.IsDir()
	}
	if !enter(".") || !enter(ownFolder) || !enter(turnsFolder) {
		return
	}
	for _, session := range namesIn(root, turnsFolder) {
		if !enter(session) {
			continue
		}
		for _, name := range namesIn(root, session) {
			info, err := root.Lstat(name)
			if err != nil || !sidecarName().MatchString(path.Base(name)) || s.ctx.Err() != nil {
				continue
			}
			full := filepath.Join(dir, name)
			if known, ok := earlier[full]; ok && known.size == info.Size() && known.modified.Equal(info.ModTime()) {
				problems[full] = known
			} else if err := s.takeSidecar(s.ctx, root, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				problems[full] = problem{err.Error(), info.Size(), info.ModTime()}
			}
		}
	}
}

// namesIn gives the paths in a folder, shortest first, which puts turn-9 before turn-10.
func namesIn(root *os.Root, folder string) (names []string) {
	entries, _ := fs.ReadDir(root.FS(), folder) // watching it has failed too, and says why
	for _, entry := range entries {
		names = append(names, path.Join(folder, entry.Name()))
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return names
}

func (s *sidecars) setProblems(root string, problems map[string]problem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !maps.Equal(s.problems[root], problems) {
		s.problems[root] = problems
		s.runner.Feed.Publish(Changed, "")
	}
}

func (s *sidecars) problemList() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := []string{}
	for _, problems := range s.problems {
		for name, problem := range problems {
			list = append(list, name+": "+problem.text)
		}
	}
	slices.Sort(list)
	return list[:min(len(list), maxProblems)]
}
