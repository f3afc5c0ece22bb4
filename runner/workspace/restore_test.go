package workspace

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestUndoRefusesWhatChangedSince(t *testing.T) {
	outside := t.TempDir()
	for name, tc := range map[string]struct {
		meddle func(*fixture)
		want   string
	}{
		"edited":            {func(f *fixture) { f.write("dir/edit", "3\n") }, "dir/edit"},
		"deleted":           {func(f *fixture) { f.remove("new") }, "new"},
		"made again":        {func(f *fixture) { f.write("old/gone", "mine") }, "old/gone"},
		"folder in its way": {func(f *fixture) { f.write("old/gone/mine", "mine") }, "old/gone"},
		"file above it":     {func(f *fixture) { f.write("old", "mine") }, "old/gone"},
		"symlink above it":  {func(f *fixture) { f.must(os.Symlink(outside, f.abs("old"))) }, "old/gone"},
		"made executable":   {func(f *fixture) { f.must(os.Chmod(f.abs("new"), 0o755)) }, "new"},
		"moved behind links": {func(f *fixture) {
			f.must(errors.Join(os.Rename(f.abs("dir"), f.abs("x")), os.Symlink("x", f.abs("dir"))))
		}, "dir/edit"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.write("dir/edit", "1\n", "old/gone", "gone\n")
			diff := f.turn(func() { f.write("dir/edit", "2\n", "new", "new\n"); f.remove("old") })
			tc.meddle(f)
			before := f.tree(f.root)
			f.equal(expectError[*ConflictError](f, f.Restore(ctx, diff.Changes, Undo, "key")).Paths, []string{tc.want})
			f.equal(f.tree(f.root), before)
			f.equal(f.tree(outside), map[string]string{})
		})
	}
}

func TestUndoTouchesOnlyWhatTheTurnDid(t *testing.T) {
	f := newFolder(t)
	f.write("a", "1\n", "b", "1\n")
	f.must(os.Mkdir(f.abs("empty"), 0o755))
	diff := f.turn(func() { f.write("a", "2\n", "b", "2\n", "empty/x", "x", "made/deep/y", "y", "shared/z", "z") })
	f.write("shared/mine", "mine")
	f.must(os.Chmod(f.abs("a"), 0o600))

	f.restore(diff.Changes[:1], Undo)
	f.equal(f.OnDisk(diff.Changes[:2]), []DiskState{AsBefore, AsAfter})
	f.restore(diff.Changes[1:], Undo)
	tree := f.tree(f.root)
	f.equal([]any{len(tree), tree["a"], tree["empty"] != "", f.read("shared/mine")}, []any{5, "-rw------- 1\n", true, "mine"})
	f.write("b", "3\n")
	f.equal(f.OnDisk(diff.Changes[1:2]), []DiskState{Other})
}

func TestRestoreRefusesBadPathsAndDamagedContent(t *testing.T) {
	f := newRepo(t, "a", "1\n")
	change := f.turn(func() { f.write("a", "2\n") }).Changes[0]
	for _, path := range []string{"../escape", ".git/hooks/pre-commit", "/abs", "x/.GIT/y", ""} {
		if f.Restore(ctx, []Change{{Path: path, New: change.New}}, Redo, "key") == nil {
			t.Errorf("wrote %q", path)
		}
	}
	id, _ := parseID(change.New.Blob)
	f.must(f.vault.writeObject(f.vault.path(objectsDir), "blob", id, []byte("rot")))
	if f.Restore(ctx, []Change{change}, Undo, "key") == nil || f.read("a") != "2\n" {
		t.Error("undo replaced the only good copy")
	}
}

// bigTurn edits, adds, deletes, and swaps a file with a folder.
func bigTurn(f *fixture) (changes []Change, start, end map[string]string) {
	for i := range 6 {
		f.write(fmt.Sprint("edit/", i), "old\n", fmt.Sprint("gone/", i), fmt.Sprintln("gone", i))
	}
	f.write("swap", "file\n")
	start = f.tree(f.root)
	diff := f.turn(func() {
		f.remove("gone")
		f.remove("swap")
		for i := range 6 {
			f.write(fmt.Sprint("edit/", i), "new\n", fmt.Sprint("swap/", i), fmt.Sprintln(i))
		}
	})
	return diff.Changes, start, f.tree(f.root)
}

func TestFailedRestoreIsRolledBack(t *testing.T) {
	f := newFolder(t)
	changes, _, end := bigTurn(f)
	full := errors.New("disk full")
	f.equal(errors.Is(f.RestoreAndRecord(ctx, changes, Undo, "key", func() error { return full }), full), true)
	f.equal(f.tree(f.root), end)

	if os.Geteuid() != 0 {
		f.must(os.Chmod(f.abs("edit"), 0o555))
		f.equal(errors.Is(f.Restore(ctx, changes, Undo, "key"), os.ErrPermission), true)
		f.must(os.Chmod(f.abs("edit"), 0o755))
		f.equal(f.tree(f.root), end)
	}
	applied, err := f.store.Recover()
	f.must(err)
	f.equal(applied, []string{})
}

func TestRecoverRollsBackAroundALaterEdit(t *testing.T) {
	f := newFolder(t)
	changes, _, end := bigTurn(f)
	p, err := f.plan(changes, Undo)
	f.must(err)
	f.must(f.vault.writeJournal(p))
	f.restore(changes[:3], Undo)
	f.write("edit/5", "mine\n")

	applied, err := NewStore(f.store.dir).Recover()
	f.must(err)
	f.equal(applied, []string{})
	end["edit/5"] = end["edit/5"][:11] + "mine\n"
	f.equal(f.tree(f.root), end)
}

// TestRestoreUntilKilled is the child process of TestKillDuringRestore.
func TestRestoreUntilKilled(t *testing.T) {
	dir := os.Getenv("RESTORE_UNTIL_KILLED")
	if dir == "" {
		t.Skip("runs only as a child process")
	}
	f := &fixture{reporter: t, Workspace: NewStore(filepath.Join(dir, "data", "snapshots")).Workspace(filepath.Join(dir, "work"))}
	var changes []Change
	f.must(gob.NewDecoder(os.Stdin).Decode(&changes))
	fmt.Println("ready")
	for range 1000 {
		f.must(f.Restore(ctx, changes, Undo, "undo"))
		f.must(f.Restore(ctx, changes, Redo, "redo"))
	}
}

func TestKillDuringRestore(t *testing.T) {
	f := newFolder(t)
	changes, start, end := bigTurn(f)
	random := rand.New(rand.NewPCG(1, 2))
	for recovered := 0; recovered < 15; {
		child := exec.Command(os.Args[0], "-test.run=^TestRestoreUntilKilled$")
		child.Env = append(os.Environ(), "RESTORE_UNTIL_KILLED="+filepath.Dir(f.root), "TMPDIR="+t.TempDir())
		stdin, errIn := child.StdinPipe()
		stdout, errOut := child.StdoutPipe()
		f.must(errors.Join(errIn, errOut, child.Start()))
		f.must(gob.NewEncoder(stdin).Encode(changes))
		_, err := bufio.NewReader(stdout).ReadString('\n')
		f.must(err)
		// Strike once a chosen file has been undone, and for half the rounds once it is redone.
		watched := changes[random.IntN(len(changes)):][:1]
		for _, state := range []DiskState{AsBefore, AsAfter}[:1+random.IntN(2)] {
			for f.OnDisk(watched)[0] != state {
				f.must(t.Context().Err())
			}
		}
		f.must(child.Process.Kill())
		_ = child.Wait()

		applied, err := NewStore(f.store.dir).Recover()
		f.must(err)
		recovered += len(applied)
		undone := f.OnDisk(watched)[0] == AsBefore
		if len(applied) > 0 {
			f.equal(applied, []string{map[bool]string{true: "undo", false: "redo"}[undone]})
		}
		if undone {
			f.equal(f.tree(f.root), start)
			f.restore(changes, Redo)
		}
		f.equal(f.tree(f.root), end)
	}
}
