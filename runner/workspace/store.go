// Package workspace records what a folder holds, says what changed between two records,
// and takes changes back.
//
// A snapshot holds the bytes on disk, with no line-end conversion and no filter. It honours
// git's ignore rules, includes tracked files that are ignored, descends into nested
// repositories and works in a folder that is no repository. It also records every name
// that it skipped, so a path with an unknown past is never called added, and never deleted.
//
// Snapshots only read the user's repository, and run nothing that its configuration or
// attributes name. Restore writes the paths it is given; only worktree operations change
// the repository itself.
//
// Paths are relative to the workspace root, and are raw bytes that may not be UTF-8.
package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Store is the private storage of all workspaces. One process may use it at a time.
type Store struct {
	dir    string
	limits limits

	mu         sync.Mutex
	workspaces map[string]*Workspace // by root
	vaults     map[string]*vault     // by folder name
}

// NewStore returns the store kept in dir, which is created on first use. The parent of dir
// is taken to be the data folder, and is never part of a snapshot.
func NewStore(dir string) *Store {
	return &Store{
		dir: realPath(dir), limits: defaultLimits(),
		workspaces: map[string]*Workspace{}, vaults: map[string]*vault{},
	}
}

// Workspace is one folder under watch. It is safe for concurrent use.
type Workspace struct {
	root    string
	dataDir string
	limits  limits
	vault   *vault

	busy  *semaphore.Weighted // held by a scan or a restore, so that neither sees half of the other
	repos sync.Map            // path prefix → *repository
	idle  *time.Timer         // guarded by busy
}

// Workspace returns the one Workspace for root, which need not exist any more.
func (s *Store) Workspace(root string) *Workspace {
	root = filepath.Clean(root)
	// Named after the root as given, which resolves differently once the folder is deleted.
	vault := s.vault(fileName(root))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.workspaces[root] == nil {
		s.workspaces[root] = &Workspace{
			root: realPath(root), dataDir: filepath.Dir(s.dir), limits: s.limits,
			vault: vault, busy: semaphore.NewWeighted(1),
		}
	}
	return s.workspaces[root]
}

func (s *Store) vault(name string) *vault {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.vaults[name] == nil {
		s.vaults[name] = &vault{dir: filepath.Join(s.dir, name)}
	}
	return s.vaults[name]
}

func (w *Workspace) abs(path string) string { return filepath.Join(w.root, path) }

// fileName turns any text into a name that is safe on disk.
func fileName(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// realPath makes path absolute and resolves symlinks in as much of it as exists.
func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
