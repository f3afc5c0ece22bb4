package workspace

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// kind says what a snapshot knows of a name. The values are stored: only append to them.
type kind uint8

const (
	kindAbsent kind = iota
	kindFile
	kindSymlink
	kindFolder           // lists all its names
	kindIgnoredFolder    // lists only the names that are tracked or pinned
	kindIgnoredFile      // also sockets, pipes and devices
	kindLargeFile        // known by size and time
	kindUnreadableFile   // known by size and time
	kindUnreadableFolder // nothing inside is known
	kindLargeFolder      // nothing inside is known
	kindUnlisted         // a name that an ignored folder does not list
)

func (k kind) hasContent() bool { return k == kindFile || k == kindSymlink }
func (k kind) hasNames() bool   { return k == kindFolder || k == kindIgnoredFolder }
func (k kind) isGap() bool      { return k == kindUnreadableFolder || k == kindLargeFolder }
func (k kind) isIgnored() bool  { return k == kindIgnoredFile || k == kindUnlisted }
func (k kind) isLeaf() bool {
	return k.hasContent() || k == kindLargeFile || k == kindUnreadableFile
}

// entry is one name in a snapshot. Unlike a git tree entry it has room for permission bits
// and for what was skipped.
type entry struct {
	name  string
	kind  kind
	gaps  bool // some folder at or below this entry was left out
	perm  uint16
	size  int64
	mtime int64    // only where the content is unknown, so that touching a file changes nothing
	id    objectID // of the content, or of the folder's record; zero for a folder with no entries
}

// entries are a folder's record, ordered by name.
type entries []entry

func (es entries) search(name string) (int, bool) {
	return slices.BinarySearchFunc(es, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
}

// child returns what parent, whose record es is, knows of name.
func (es entries) child(parent entry, name string) entry {
	if i, found := es.search(name); found {
		return es[i]
	}
	if parent.kind == kindIgnoredFolder {
		return entry{name: name, kind: kindUnlisted}
	}
	return entry{name: name}
}

// A record is a version byte, then for each entry: kind, gaps, perm, size, mtime, id, name, NUL.
const (
	recordVersion = 1
	entryFixedLen = 1 + 1 + 2 + 8 + 8 + len(objectID{})
)

func (v *vault) putEntries(es entries) (objectID, error) {
	if len(es) == 0 {
		return objectID{}, nil
	}
	record := []byte{recordVersion}
	for _, e := range es {
		gaps := byte(0)
		if e.gaps {
			gaps = 1
		}
		record = append(record, byte(e.kind), gaps)
		record = binary.BigEndian.AppendUint16(record, e.perm)
		record = binary.BigEndian.AppendUint64(record, uint64(e.size))
		record = binary.BigEndian.AppendUint64(record, uint64(e.mtime))
		record = append(append(append(record, e.id[:]...), e.name...), 0)
	}
	return v.put(record)
}

// entries returns what is inside parent, which is nothing unless it is a folder.
func (v *vault) entries(parent entry) (entries, error) {
	if !parent.kind.hasNames() || parent.id == (objectID{}) {
		return nil, nil
	}
	record, err := v.get(parent.id)
	if err != nil {
		return nil, err
	}
	if len(record) == 0 || record[0] != recordVersion {
		return nil, fmt.Errorf("%s is not a snapshot that this version can read", parent.id)
	}
	var es entries
	for text := string(record[1:]); len(text) > entryFixedLen; {
		fixed := record[len(record)-len(text):]
		e := entry{
			kind: kind(fixed[0]), gaps: fixed[1] == 1,
			perm:  binary.BigEndian.Uint16(fixed[2:]),
			size:  int64(binary.BigEndian.Uint64(fixed[4:])),
			mtime: int64(binary.BigEndian.Uint64(fixed[12:])),
			id:    objectID(fixed[20:]),
		}
		e.name, text, _ = strings.Cut(text[entryFixedLen:], "\x00")
		es = append(es, e)
	}
	return es, nil
}

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// isGitDir ignores case, as some file systems do.
func isGitDir(name string) bool { return strings.EqualFold(name, ".git") }
