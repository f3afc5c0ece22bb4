package workspace

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestKindsOfChange(t *testing.T) {
	long := strings.Repeat("a line that stays\n", 20)
	f := newRepo(t, "edit", "one\ntwo\n", "gone/deep/file", "bye\n", "old", long, "run.sh", "#!/bin/sh\n", "key", "k\n", "link", "file\n", "img", "\x00\x01")
	f.must(os.Chmod(f.abs("gone/deep"), 0o700))
	diff := f.roundTrip(func() {
		f.remove("gone")
		f.remove("old")
		f.remove("link")
		f.write("edit", "one\n2\nthree", "made/new", long+"more\n", "img", "\x00\x02", "empty", "")
		f.must(os.Chmod(f.abs("run.sh"), 0o755))
		f.must(os.Chmod(f.abs("key"), 0o600))
		f.must(os.Symlink("edit", f.abs("link")))
	})
	f.expect(diff.Changes, "modified edit +2 -1", "added empty +0 -0", "deleted gone/deep/file +0 -1", "modified img +0 -0",
		"modified key +0 -0", "modified link +1 -1", "renamed old>made/new +1 -0", "modified run.sh +0 -0")
	f.equal(diff.Changes[3].Binary, true)
	f.equal(diff.Changes[4].Note, "permissions changed from 644 to 600")
	f.equal(strings.Count(f.patch(diff.Changes[6:7], PatchOptions{Context: 10}), "\n a line"), 10)
}

func TestLineEndsAreNeverConverted(t *testing.T) {
	f := newRepo(t, ".gitattributes", "*.txt text eol=crlf\n*.id ident\n", "a.txt", "one\r\ntwo\r\n", "clean.txt", "same\r\n", "x.id", "$Id: x $\n")
	f.git("config", "core.autocrlf", "true")
	diff := f.roundTrip(func() { f.write("a.txt", "one\r\n2\r\n", "x.id", "$Id: y $\n", "clean.txt", "same\r\n") })
	f.expect(diff.Changes, "modified a.txt +1 -1", "modified x.id +1 -1")
	f.equal(strings.Contains(f.patch(diff.Changes, PatchOptions{}), " one\r\n-two\r\n+2\r\n"), true)
}

func TestDirtyTreeAndCommitDuringTurn(t *testing.T) {
	f := newRepo(t, "a", "1\n", "b", "1\n")
	f.write("a", "user\n", "untracked", "user\n", "b", "staged\n")
	f.git("add", "b")
	from := f.snapshot()
	f.write("b", "agent\n")
	f.commit()
	f.git("gc", "-q", "--prune=now")
	to := f.snapshot()
	diff := f.since(from)
	f.expect(diff.Changes, "modified b +1 -1")
	f.equal([]string{from.Head, to.Head, to.Branch}, []string{f.git("rev-parse", "HEAD~"), f.git("rev-parse", "HEAD"), "main"})
	f.restore(diff.Changes, Undo)
	f.equal(f.read("a")+f.read("b"), "user\nstaged\n")
}

func TestNestedRepositoriesAndSubmodules(t *testing.T) {
	library := newRepo(t, "lib.c", "1\n", ".gitignore", "*.o\n")
	f := newRepo(t, ".gitignore", "*.log\n")
	f.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.root, "sub")
	f.git("init", "-q", "nested")
	f.write("nested/.git/info/exclude", "private\n")
	diff := f.turn(func() {
		f.write("sub/lib.c", "2\n", "sub/lib.o", "x", "nested/a.log", "x\n", "nested/private", "x", "nested/.git/junk", "x", "odd/.git/file", "x")
	})
	f.expect(diff.Changes, "added nested/a.log +1 -0", "modified sub/lib.c +1 -1")
	f.restore(diff.Changes, Undo)
	f.equal(f.read("sub/lib.c"), "1\n")
}

func TestPlaces(t *testing.T) {
	f := newRepo(t, "sub/a", "1\n")
	f.git("config", "core.worktree", f.root)
	f.equal(Locate(ctx, f.abs("sub")), Place{Root: f.root, MainRoot: f.root, Branch: "main", Git: true})

	linked := filepath.Join(filepath.Dir(f.root), "linked")
	f.git("worktree", "add", "-q", "-b", "side", linked)
	f.equal(Locate(ctx, linked), Place{Root: linked, MainRoot: f.root, Branch: "side", Git: true})
	f.write(".git/info/exclude", "private\n")
	f.Workspace = f.store.Workspace(linked)
	f.limits.copyFirstFiles = 0
	f.expect(f.turn(func() { f.write("sub/a", "2\n", "private", "x") }).Changes, "modified sub/a +1 -1")

	plain := newFolder(t)
	plain.equal(Locate(ctx, plain.root), Place{Root: plain.root, MainRoot: plain.root})
	plain.expect(plain.roundTrip(func() { plain.write("a", "1\n") }).Changes, "added a +1 -0")
	plain.git("init", "-q")
	plain.expect(plain.roundTrip(func() { plain.write("a", "2\n") }).Changes, "modified a +1 -1")
	snap := plain.snapshot()
	plain.equal([]string{snap.Head, snap.Branch}, []string{"", "main"})
}

func TestChangesOutliveRestartMoveAndWorkspace(t *testing.T) {
	f := newRepo(t, "a", "committed\n")
	stored, err := json.Marshal(f.snapshot())
	f.must(err)
	f.write("a", "edited\n")

	moved := filepath.Join(t.TempDir(), `da:"ta`)
	f.must(os.Rename(f.dataDir, moved))
	f.reopen(filepath.Join(moved, "snapshots"))
	var from Snapshot
	f.must(json.Unmarshal(stored, &from))
	diff := f.since(from)

	f.remove("")
	f.reopen(f.store.dir)
	f.equal(strings.HasSuffix(f.patch(diff.Changes, PatchOptions{}), "-committed\n+edited\n"), true)
	old, err := f.Blob(ctx, diff.Changes[0].Old.Blob)
	f.must(err)
	f.equal(string(old), "committed\n")
	if _, err := f.Snapshot(ctx); err == nil {
		t.Error("a deleted workspace gave a snapshot")
	}
	if _, err := f.Blob(ctx, "../HEAD"); err == nil {
		t.Error("a path was taken for a blob id")
	}
}

func TestBorrowedContentThatIsLost(t *testing.T) {
	f := newRepo(t, "a", "1\n", "b", "b1\n")
	diff := f.turn(func() { f.write("a", "2\n"); f.remove(".git") })
	f.expect(diff.Changes, "modified a +0 -0")
	f.equal(diff.Changes[0].Old.Unknown && diff.Changes[0].Note != "", true)
	f.expect(f.roundTrip(func() { f.write("b", "b2\n") }).Changes, "modified b +1 -1")
}

func TestRewriteThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	f := newRepo(t, "a", "1\n")
	for f.snapshot(); f.vault.last.Load().items[0].stamp == (stamp{}); {
		f.snapshot() // until the file is old enough to be cached
	}
	info, err := os.Stat(f.abs("a"))
	f.must(err)
	f.expect(f.turn(func() {
		f.write("a", "2\n")
		f.must(os.Chtimes(f.abs("a"), info.ModTime(), info.ModTime()))
	}).Changes, "modified a +1 -1")

	before := f.snapshot()
	f.write("a", "2\n")
	f.equal(f.snapshot().ID, before.ID)
}

func TestComposeSaysWhenSomeoneElseEditedBetween(t *testing.T) {
	f := newRepo(t, "a", "1\n", "b", "1\n")
	one := f.turn(func() { f.write("a", "1\n2\n", "b", "2\n", "temp", "x") })
	f.write("a", "1\n2\nuser\n")
	two := f.turn(func() { f.write("a", "1\n2\nuser\n3\n", "b", "3\n"); f.remove("temp") })
	whole, err := f.Compose(ctx, one.Changes, two.Changes)
	f.must(err)
	f.expect(whole, "modified a +3 -0", "modified b +1 -1")
	f.equal([]bool{whole[0].EditedBetween, whole[1].EditedBetween}, []bool{true, false})
}

func TestRunsShareAWorkspace(t *testing.T) {
	f := newRepo(t, ".gitignore", "*.env\n")
	var runs errgroup.Group
	for run := range 4 {
		runs.Go(func() error {
			owner := fmt.Sprint(run)
			for turn := range 5 {
				from, err := f.Snapshot(ctx)
				if err == nil {
					from, err = f.Track(ctx, from, owner+".env")
				}
				if err == nil {
					err = os.WriteFile(f.abs(owner+".env"), fmt.Appendln(nil, "run", run, "turn", turn), 0o600)
				}
				if err != nil {
					return err
				}
				to, err := f.Snapshot(ctx)
				if err != nil {
					return err
				}
				diff, err := f.Diff(ctx, owner, from, to)
				if err != nil {
					return err
				}
				patch, err := f.Patch(ctx, diff.Changes, PatchOptions{})
				if want := fmt.Sprintln("+run", run, "turn", turn); err != nil || !strings.Contains(string(patch), want) {
					return fmt.Errorf("no %q in %q: %w", want, patch, err)
				}
				if err := f.store.Forget(ctx, owner); err != nil {
					return err
				}
			}
			return nil
		})
	}
	f.must(runs.Wait())
}

func TestForgetFreesOnlyWhatNoOneElseKeeps(t *testing.T) {
	f := newRepo(t, "a", "1\n")
	turn := func(owner, content string) Change {
		from := f.snapshot()
		f.write("a", content)
		diff, err := f.Diff(ctx, owner, from, f.snapshot())
		f.must(err)
		return diff.Changes[0]
	}
	first, second := turn("first", "2\n"), turn("second", "3\n")
	f.write("a", "unclaimed\n")
	unclaimed := f.snapshot()
	f.write("a", "later\n")

	f.must(f.store.Forget(ctx, "first"))
	if _, err := f.Blob(ctx, first.Old.Blob); err == nil {
		t.Error("content that only the forgotten owner kept is still there")
	}
	f.equal(strings.HasSuffix(f.patch([]Change{second}, PatchOptions{}), "-2\n+3\n"), true)
	f.expect(f.since(unclaimed).Changes, "modified a +1 -1")

	f.must(f.store.Forget(ctx, "second"))
	f.must(f.store.Forget(ctx, "run"))
	f.equal(f.tree(f.store.dir), map[string]string{})
	f.expect(f.roundTrip(func() { f.write("a", "again\n") }).Changes, "modified a +1 -1")
}
