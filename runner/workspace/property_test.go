package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"pgregory.net/rapid"
)

func awkwardNames() []string {
	names := []string{"a", "b c", `q"\t`, "new\nline", "日本語", "-dash", "tab\t:*"}
	if runtime.GOOS == "linux" {
		names = append(names, "caf\xe9")
	}
	return names
}

// randomEdits writes, links, moves, deletes and chmods, and leaves no empty folder.
func randomEdits(t *rapid.T, f *fixture) {
	path := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(awkwardNames()), 1, 3), func(names []string) string { return strings.Join(names, "/") })
	content := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"one\n", "two\n", "three three three\n", "crlf\r\n", "\n", "no end", "caf\xe9\n", "\x00\xff", "diff --git a/0 b/0\n", "@@ -1 +1 @@\n", "-- a\n",
	}), 0, 8), func(lines []string) string { return strings.Join(lines, "") })
	makeRoom := func() string {
		p := path.Draw(t, "path")
		if blocker := f.blockedBy(p); blocker != "" {
			f.remove(blocker)
		}
		f.remove(p)
		f.must(os.MkdirAll(filepath.Dir(f.abs(p)), 0o755))
		return p
	}
	for range rapid.IntRange(1, 6).Draw(t, "edits") {
		var files []string
		for p, state := range f.tree(f.root) {
			if state[0] == '-' {
				files = append(files, p)
			}
		}
		slices.Sort(files)
		op := rapid.SampledFrom([]string{"write", "write", "link", "append", "replace", "chmod", "move", "delete"}).Draw(t, "op")
		if op == "link" {
			// Dangling, because "git apply" looks through a link that a folder is to replace.
			f.must(os.Symlink("nowhere/"+path.Draw(t, "target"), f.abs(makeRoom())))
			continue
		}
		if op == "write" || len(files) == 0 {
			f.write(makeRoom(), content.Draw(t, "content"))
			continue
		}
		switch file := rapid.SampledFrom(files).Draw(t, "file"); op {
		case "append":
			f.write(file, f.read(file)+content.Draw(t, "content"))
		case "replace":
			f.write(file, content.Draw(t, "content"))
		case "chmod":
			f.must(os.Chmod(f.abs(file), rapid.SampledFrom([]fs.FileMode{0o600, 0o644, 0o664, 0o700, 0o755}).Draw(t, "mode")))
		case "move":
			text := f.read(file)
			f.remove(file)
			f.write(makeRoom(), text)
		case "delete":
			f.remove(file)
		}
	}
	for _, p := range slices.Backward(slices.Sorted(maps.Keys(f.tree(f.root)))) {
		if info, _ := os.Lstat(f.abs(p)); info.IsDir() {
			os.Remove(f.abs(p))
		}
	}
}

// asGitSeesIt keeps only the type and the owner's execute bit of each mode.
func asGitSeesIt(tree map[string]string) map[string]string {
	seen := map[string]string{}
	for path, state := range tree {
		if state[0] != 'd' {
			seen[path] = state[:1] + state[3:4] + state[10:]
		}
	}
	return seen
}

func TestPatchAndUndoInvertRandomEdits(t *testing.T) {
	scratch := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(scratch, "")
		f := folderIn(t, dir)
		f.must(err)
		randomEdits(t, f)
		start, first := f.tree(f.root), f.snapshot()
		one := f.turn(func() { randomEdits(t, f) })
		two := f.turn(func() { randomEdits(t, f) })
		end := f.tree(f.root)

		whole, err := f.Compose(ctx, one.Changes, two.Changes)
		f.must(err)
		direct := f.since(first).Changes
		f.equal(f.patch(whole, PatchOptions{}), f.patch(direct, PatchOptions{}))
		f.equal(f.OnDisk(whole), slices.Repeat([]DiskState{AsAfter}, len(whole)))

		f.restore(two.Changes, Undo)
		f.restore(one.Changes, Undo)
		f.equal(f.tree(f.root), start)
		f.equal(f.OnDisk(whole), slices.Repeat([]DiskState{AsBefore}, len(whole)))
		f.restore(whole, Redo)
		f.equal(f.tree(f.root), end)
		f.restore(whole, Undo)
		f.equal(f.tree(f.root), start)

		for _, c := range direct {
			expectParsed(f, c)
		}
		if patch := f.patch(direct, PatchOptions{Binary: true}); patch != "" {
			f.must(os.WriteFile(filepath.Join(dir, "patch"), []byte(patch), 0o600))
			f.git("apply", "--whitespace=nowarn", filepath.Join(dir, "patch"))
			f.equal(asGitSeesIt(f.tree(f.root)), asGitSeesIt(end))
		}
	})
}

// expectParsed checks that go-gitdiff finds in a change's patch what the change says of itself.
func expectParsed(f *fixture, c Change) {
	files, _, errText := gitdiff.Parse(strings.NewReader(f.patch([]Change{c}, PatchOptions{})))
	_, _, errBinary := gitdiff.Parse(strings.NewReader(f.patch([]Change{c}, PatchOptions{Binary: true})))
	f.must(errors.Join(errText, errBinary))
	if len(files) != 1 {
		typeChanged := (c.Old.Mode == modeSymlink) != (c.New.Mode == modeSymlink)
		f.equal(len(files) == 2 && typeChanged || len(files) == 0 && c.Note != "", true)
		return
	}
	got := Change{Path: files[0].NewName, Binary: files[0].IsBinary}
	if files[0].IsDelete {
		got.Path = files[0].OldName
	} else if files[0].IsRename {
		got.OldPath = files[0].OldName
	}
	for _, hunk := range files[0].TextFragments {
		got.Added += int(hunk.LinesAdded)
		got.Removed += int(hunk.LinesDeleted)
	}
	f.equal(got, Change{Path: c.Path, OldPath: c.OldPath, Added: c.Added, Removed: c.Removed, Binary: c.Binary && c.Old.Blob != c.New.Blob})
}
