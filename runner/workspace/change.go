package workspace

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// The kinds of Change.
const (
	Added    = "added"
	Modified = "modified"
	Deleted  = "deleted"
	Renamed  = "renamed"
)

// Git's file modes.
const (
	modeFile       = 0o100644
	modeExecutable = 0o100755
	modeSymlink    = 0o120000
)

// Side is a path before or after a change. The zero Side is an absent path.
type Side struct {
	Blob    string // empty when absent or unknown
	Mode    uint32 // as git has it
	Perm    uint32
	Size    int64
	Unknown bool  // there was a file, but its content is not known
	ModTime int64 // in Unix nanoseconds, only for a file that was not read
}

func (s Side) exists() bool { return s.Blob != "" || s.Unknown }

// Change is what happened to one file. Store it whole: Restore needs every field.
type Change struct {
	Path, OldPath  string // OldPath is set only for a rename
	Kind           string
	Old, New       Side
	Added, Removed int
	Binary         bool
	Note           string   // why it has no diff, if so
	Folders        []Folder // folders above it that came or went with it
	EditedBetween  bool     // from Compose: it includes an edit made between the steps
}

// Folder is a folder that was made, or else removed.
type Folder struct {
	Path string
	Made bool
	Perm uint32
}

// Restorable reports whether both sides are known, as Restore requires.
func (c Change) Restorable() bool { return !c.Old.Unknown && !c.New.Unknown }

func (c Change) oldPath() string { return cmp.Or(c.OldPath, c.Path) }

// perPath returns a rename as a deletion and an addition, and any other change as it is.
func (c Change) perPath() []Change {
	if c.oldPath() == c.Path {
		return []Change{c}
	}
	return []Change{
		{Path: c.OldPath, Old: c.Old, EditedBetween: c.EditedBetween},
		{Path: c.Path, New: c.New, EditedBetween: c.EditedBetween},
	}
}

func (c Change) kind() string {
	switch {
	case c.OldPath != "":
		return Renamed
	case !c.Old.exists():
		return Added
	case !c.New.exists():
		return Deleted
	}
	return Modified
}

// foldersAbove picks from folders those that hold either path of c.
func (c Change) foldersAbove(folders map[string]Folder) []Folder {
	var above []Folder
	for _, p := range []string{c.oldPath(), c.Path} {
		for dir := path.Dir(p); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if f, ok := folders[dir]; ok && !slices.Contains(above, f) {
				above = append(above, f)
			}
		}
	}
	return above
}

func sortChanges(changes []Change) {
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
}

func sideOf(e entry) Side {
	if !e.kind.isLeaf() {
		return Side{}
	}
	side := Side{Mode: modeFile, Perm: uint32(e.perm), Size: e.size, ModTime: e.mtime, Unknown: !e.kind.hasContent()}
	if e.kind == kindSymlink {
		side.Mode = modeSymlink
	} else if e.perm&0o100 != 0 {
		side.Mode = modeExecutable
	}
	if !side.Unknown {
		side.Blob = e.id.String()
	}
	return side
}
