package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Track is called just before an edit tool touches paths, which are absolute or relative to
// the root. It returns base amended with the present content, or known absence, of those
// that base ignored; later snapshots include them all. Paths outside the root are passed
// over. It starts no process and does not wait for a running snapshot.
func (w *Workspace) Track(_ context.Context, base Snapshot, paths ...string) (Snapshot, error) {
	defer w.vault.use()()
	root, err := base.root()
	if err != nil {
		return base, err
	}
	data, dataInside := w.relative(w.dataDir)
	var pins []string
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = w.abs(path)
		}
		path, ok := w.relative(realPath(path))
		if !ok || dataInside && strings.HasPrefix(path+"/", data+"/") {
			continue
		}
		pins = append(pins, path)
		if root, err = w.amend(root, "", strings.Split(path, "/")); err != nil {
			return base, fmt.Errorf("track %q: %w", path, err)
		}
	}
	err = w.vault.editList(pinsFile, func(list []string) []string {
		list = appendMissing(list, pins)
		return list[max(0, len(list)-maxPins):]
	})
	if err != nil || root.id.String() == base.ID {
		return base, err
	}
	amended := base
	amended.ID = root.id.String()
	if err := w.vault.addToList(leaseFile(base.Lease), amended.ID); err != nil {
		return base, err
	}
	return amended, nil
}

// amend returns e, the entry at path, with whatever it ignored along names filled in from disk.
func (w *Workspace) amend(e entry, path string, names []string) (entry, error) {
	if e.kind.isIgnored() {
		var st unix.Stat_t
		if err := unix.Lstat(w.abs(path), &st); errors.Is(err, unix.ENOENT) {
			return entry{name: e.name}, nil
		} else if err == nil {
			switch now := w.entryOf(e.name, &st); {
			case now.kind == kindFolder:
				e, e.kind = now, kindIgnoredFolder
			case len(names) == 0 && now.kind.hasContent():
				err := w.capture(&now, path, new(bytes.Buffer), nil)
				return now, err
			case len(names) == 0:
				return now, nil
			}
		}
	}
	if len(names) == 0 || !e.kind.hasNames() {
		return e, nil
	}
	es, err := w.vault.entries(e)
	if err != nil {
		return e, err
	}
	before := es.child(e, names[0])
	after, err := w.amend(before, join(path, names[0]), names[1:])
	if err != nil || after == before {
		return e, err
	}
	if i, found := es.search(after.name); found {
		es[i] = after
	} else {
		es = slices.Insert(es, i, after)
	}
	e.id, err = w.vault.putEntries(es)
	return e, err
}

// relative returns an absolute path as a workspace path, if it can be one.
func (w *Workspace) relative(path string) (string, bool) {
	path, err := filepath.Rel(w.root, path)
	if err != nil || !validPath(path) {
		return "", false
	}
	return path, true
}

// validPath reports whether path is clean, lies below the root and avoids git's own folders.
func validPath(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." || name == ".." || isGitDir(name) || strings.Contains(name, "\x00") {
			return false
		}
	}
	return true
}
