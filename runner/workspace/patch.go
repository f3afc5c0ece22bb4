package workspace

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
)

// PatchOptions shape a patch.
type PatchOptions struct {
	Context int  // unchanged lines around each change; 0 means git's usual 3
	Binary  bool // include binary content, as "git apply" needs
}

// Patch renders changes in git's format, from kept content alone. It has nothing for a
// change with an unknown side, or to permission bits that git does not record. A file that
// became a symlink, or the reverse, is a deletion and then an addition.
func (w *Workspace) Patch(ctx context.Context, changes []Change, opt PatchOptions) ([]byte, error) {
	defer w.vault.use()()
	var files []Change
	for _, c := range changes {
		switch {
		case !c.Restorable(), c.oldPath() == c.Path && c.Old.Blob == c.New.Blob && c.Old.Mode == c.New.Mode:
		case c.Old.exists() && c.New.exists() && (c.Old.Mode == modeSymlink) != (c.New.Mode == modeSymlink):
			files = append(files, Change{Path: c.oldPath(), Old: c.Old}, Change{Path: c.Path, New: c.New})
		default:
			files = append(files, c)
		}
	}
	// git holds the number in an int and doubles it, so keep it well inside one.
	flags := []string{"--patch", "--no-renames", "--unified=" + strconv.Itoa(min(cmp.Or(max(opt.Context, 0), 3), 1<<24))}
	if opt.Binary {
		flags = append(flags, "--binary")
	}
	out, err := w.vault.diffBlobs(ctx, files, flags...)
	if err != nil {
		return nil, fmt.Errorf("make patch: %w", err)
	}

	// No line of content can start like a header: hunks prefix theirs, and base 85 has no spaces.
	sections := map[*Change]string{}
	for _, section := range strings.Split("\n"+strings.TrimSuffix(out, "\n"), "\ndiff --git a/")[1:] {
		name, _, _ := strings.Cut(section, " ")
		sections[changeAt(files, name)] = section + "\n"
	}
	var patch bytes.Buffer
	for i, c := range files {
		writeHeader(&patch, c)
		writeBody(&patch, c, sections[&files[i]])
	}
	return patch.Bytes(), nil
}

func writeHeader(patch *bytes.Buffer, c Change) {
	fmt.Fprintf(patch, "diff --git %s %s\n", quote("a/"+c.oldPath()), quote("b/"+c.Path))
	sharedMode := ""
	switch {
	case !c.Old.exists():
		fmt.Fprintf(patch, "new file mode %o\n", c.New.Mode)
	case !c.New.exists():
		fmt.Fprintf(patch, "deleted file mode %o\n", c.Old.Mode)
	case c.Old.Mode != c.New.Mode:
		fmt.Fprintf(patch, "old mode %o\nnew mode %o\n", c.Old.Mode, c.New.Mode)
	default:
		sharedMode = fmt.Sprintf(" %o", c.New.Mode)
	}
	if c.oldPath() != c.Path {
		fmt.Fprintf(patch, "rename from %s\nrename to %s\n", quote(c.OldPath), quote(c.Path))
	}
	// Without a renamed symlink's mode, "git apply" refuses to put a folder in its old place.
	if none := (objectID{}).String(); c.Old.Blob != c.New.Blob || c.Old.Mode == modeSymlink {
		fmt.Fprintf(patch, "index %s..%s%s\n", cmp.Or(c.Old.Blob, none), cmp.Or(c.New.Blob, none), sharedMode)
	}
}

// writeBody copies what follows the header in git's section for c, under c's real names.
func writeBody(patch *bytes.Buffer, c Change, section string) {
	from, to := "/dev/null", "/dev/null"
	if c.Old.exists() {
		from = quote("a/" + c.oldPath())
	}
	if c.New.exists() {
		to = quote("b/" + c.Path)
	}
	if i := strings.Index(section, "\n@@ "); i >= 0 {
		fmt.Fprintf(patch, "--- %s\n+++ %s%s", from, to, section[i:])
	} else if i := strings.Index(section, "\nGIT binary patch\n"); i >= 0 {
		patch.WriteString(section[i+1:])
	} else if strings.Contains(section, "\nBinary files ") {
		fmt.Fprintf(patch, "Binary files %s and %s differ\n", from, to)
	}
}

// quote writes a path as git reads it. It also quotes for a space, which keeps a header
// unambiguous, and for a colon, which separates object directories.
func quote(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"\:`, r) }) {
		return path
	}
	quoted := []byte{'"'}
	for _, c := range []byte(path) {
		switch {
		case c == '"' || c == '\\':
			quoted = append(quoted, '\\', c)
		case c < ' ' || c > '~':
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}
