package workspace

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// diffBlobs has git compare the two sides of each change. It hands git two flat trees whose
// names are positions in changes, so odd paths, modes and attributes play no part.
func (v *vault) diffBlobs(ctx context.Context, changes []Change, flags ...string) (string, error) {
	var trees [2][]byte
	for i, c := range changes {
		for t, side := range []Side{c.Old, c.New} {
			if side.Blob == "" || !c.Restorable() {
				continue
			}
			id, err := parseID(side.Blob)
			if err != nil {
				return "", err
			}
			mode := modeFile
			if c.Old.Mode|c.New.Mode == modeSymlink { // so that no rename pairs a link with a file
				mode = modeSymlink
			}
			trees[t] = append(fmt.Appendf(trees[t], "%o %08d\x00", mode, i), id[:]...)
		}
	}
	if slices.Equal(trees[0], trees[1]) {
		return "", nil
	}
	if err := v.create(); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(v.path(tempDir), "")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	args := append([]string{"diff-tree"}, flags...)
	for _, tree := range trees {
		id := hashObject("tree", tree)
		if err := v.writeObject(scratch, "tree", id, tree); err != nil {
			return "", err
		}
		args = append(args, id.String())
	}
	return v.git(scratch).output(ctx, args...)
}

// describe takes changes that have only a path and two sides, pairs up renames and fills in the rest.
func (v *vault) describe(ctx context.Context, changes []Change, folders map[string]Folder) ([]Change, error) {
	sortChanges(changes)
	out, err := v.diffBlobs(ctx, changes, "--numstat", "-z", "-M", "-l1000")
	if err != nil {
		return nil, fmt.Errorf("count changed lines: %w", err)
	}
	// A record is "added TAB removed TAB name"; a rename has no name there, and two after it.
	for records := splitNUL(out); len(records) > 0; {
		var source *Change
		fields := strings.Split(records[0], "\t")
		if len(fields) == 3 && fields[2] == "" && len(records) >= 3 {
			source, fields[2], records = changeAt(changes, records[1]), records[2], records[2:]
		}
		c := changeAt(changes, fields[len(fields)-1])
		if len(fields) != 3 || c == nil {
			return nil, fmt.Errorf("git diff-tree: unexpected answer %q", records[0])
		}
		records = records[1:]
		c.Added, _ = strconv.Atoi(fields[0])
		c.Removed, _ = strconv.Atoi(fields[1])
		c.Binary = fields[0] == "-"
		if source != nil {
			c.OldPath, c.Old, c.EditedBetween = source.Path, source.Old, c.EditedBetween || source.EditedBetween
			*source = Change{}
		}
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Path == "" })
	for i := range changes {
		c := &changes[i]
		c.Kind, c.Folders = c.kind(), c.foldersAbove(folders)
		if c.Restorable() && c.Kind == Modified && c.Old.Blob == c.New.Blob && c.Old.Mode != modeSymlink && c.New.Mode != modeSymlink {
			c.Note = fmt.Sprintf("permissions changed from %03o to %03o", c.Old.Perm, c.New.Perm)
		}
	}
	return changes, nil
}

func changeAt(changes []Change, name string) *Change {
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(changes) {
		return &changes[i]
	}
	return nil
}

// Compose returns the net effect of successive diffs: for each path, its first old side
// and its last new side.
func (w *Workspace) Compose(ctx context.Context, steps ...[]Change) ([]Change, error) {
	defer w.vault.use()()
	net := map[string]Change{}
	folders := map[string]Folder{}
	for _, step := range steps {
		stepFolders := map[string]Folder{}
		for _, change := range step {
			for _, c := range change.perPath() {
				next := Change{Path: c.Path, Old: c.Old, New: c.New, Note: c.Note, EditedBetween: c.EditedBetween}
				if earlier, ok := net[c.Path]; ok {
					next.Old = earlier.Old
					next.EditedBetween = c.EditedBetween || earlier.EditedBetween || earlier.New != c.Old
					if earlier.Old.Unknown {
						next.Note = earlier.Note
					}
				}
				net[c.Path] = next
			}
			for _, f := range change.Folders {
				stepFolders[f.Path] = f
			}
		}
		for path, f := range stepFolders {
			if earlier, ok := folders[path]; ok && earlier.Made != f.Made {
				delete(folders, path)
			} else {
				folders[path] = f
			}
		}
	}
	var changes []Change
	for _, c := range net {
		if c.Restorable() {
			c.Note = ""
		}
		if c.Old != c.New {
			changes = append(changes, c)
		}
	}
	return w.vault.describe(ctx, changes, folders)
}
