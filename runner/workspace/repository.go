package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"viewport/runner/workspace/ignore"
)

// repository remembers git's answers about one checkout in the workspace, for as long as
// the files behind them are unchanged. A root that is no checkout has one too.
type repository struct {
	gitDirs
	prefix   string // from the workspace root: empty, or ending in a slash
	plain    bool
	settings memo[ignoreSettings]
	index    memo[pathSet]
}

type ignoreSettings struct {
	excludesFile string
	foldCase     bool
}

// repository returns the checkout whose top level is at prefix, if there is one.
func (w *Workspace) repository(prefix string) *repository {
	dirs, ok := findGitDirs(w.abs(prefix))
	if !ok && prefix != "" {
		return nil
	}
	if !ok {
		dirs = gitDirs{w.vault.dir, w.vault.dir} // has no settings, so git gives the user's own
	}
	if known, ok := w.repos.Load(prefix); ok && known.(*repository).gitDirs == dirs {
		return known.(*repository)
	}
	repo := &repository{gitDirs: dirs, prefix: prefix, plain: !ok}
	w.repos.Store(prefix, repo)
	return repo
}

// excludes returns the rules that apply before any .gitignore. top is the checkout's folder.
func (r *repository) excludes(ctx context.Context, top string) (*ignore.Rules, error) {
	home := os.Getenv("HOME")
	userDir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	settings, err := r.settings.get(func() (ignoreSettings, error) {
		g := readOnlyGit(r.own)
		file, err := g.answer(ctx, "config", "--type=path", "--get", "core.excludesFile")
		if err != nil {
			return ignoreSettings{}, err
		}
		fold, err := g.answer(ctx, "config", "--type=bool", "--get", "core.ignoreCase")
		return ignoreSettings{resolveFrom(top, cmp.Or(file, filepath.Join(userDir, "ignore"))), fold == "true"}, err
	}, filepath.Join(r.common, "config"), filepath.Join(home, ".gitconfig"), filepath.Join(userDir, "config"))
	if err != nil {
		return nil, err
	}
	return ignore.New(settings.foldCase).
		With(r.prefix, readSmallFile(settings.excludesFile, 0)).
		With(r.prefix, readSmallFile(filepath.Join(r.common, "info", "exclude"), 0)), nil
}

// tracked lists the paths in the checkout's index. An index that git rejects lists none.
func (r *repository) tracked(ctx context.Context) (pathSet, error) {
	if r.plain {
		return nil, nil
	}
	return r.index.get(func() (pathSet, error) {
		out, err := readOnlyGit(r.own).answer(ctx, "ls-files", "-z")
		paths := splitNUL(out)
		for i := range paths {
			paths[i] = r.prefix + paths[i]
		}
		return paths, err
	}, filepath.Join(r.own, "index"))
}

// committed returns the blobs of HEAD. Unlike staged ones, they survive a garbage collection.
func (r *repository) committed(ctx context.Context) (map[objectID]bool, error) {
	if r.plain {
		return nil, nil
	}
	out, err := readOnlyGit(r.own).answer(ctx, "ls-tree", "-r", "-z", "--full-tree", "HEAD")
	blobs := map[objectID]bool{}
	for _, record := range splitNUL(out) {
		_, rest, _ := strings.Cut(record, " blob ")
		hex, _, _ := strings.Cut(rest, "\t")
		if id, err := parseID(hex); err == nil {
			blobs[id] = true
		}
	}
	return blobs, err
}

// memo holds a value until one of the files it was derived from changes.
type memo[T any] struct {
	mu     sync.Mutex
	stamps []stamp
	value  T
}

func (m *memo[T]) get(load func() (T, error), files ...string) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	stamps := make([]stamp, len(files))
	for i, file := range files {
		stamps[i] = stampOfPath(file)
	}
	if !slices.Equal(stamps, m.stamps) {
		value, err := load()
		if err != nil {
			return value, err
		}
		m.value, m.stamps = value, stamps
	}
	return m.value, nil
}

// pathSet is a list of paths in byte order.
type pathSet []string

func (s pathSet) has(path string) bool {
	_, found := slices.BinarySearch(s, path)
	return found
}

// namesIn returns the first element after prefix of each path that starts with it.
func (s pathSet) namesIn(prefix string) []string {
	var names []string
	for i, _ := slices.BinarySearch(s, prefix); i < len(s) && strings.HasPrefix(s[i], prefix); i++ {
		name, _, _ := strings.Cut(s[i][len(prefix):], "/")
		names = append(names, name)
	}
	return slices.Compact(names)
}
