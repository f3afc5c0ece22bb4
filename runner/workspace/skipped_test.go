package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func expectError[E error](f *fixture, err error) E {
	f.Helper()
	named, ok := errors.AsType[E](err)
	if !ok {
		f.Fatalf("got %v, want a %T", err, named)
	}
	return named
}

func TestAllExcludesApplyButNotToTrackedFiles(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	global := filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "git", "ignore")
	f := newRepo(t, "build/keep", "1\n", "build/drop", "drop\n", "kept.log", "1\n")
	f.must(errors.Join(os.Mkdir(filepath.Dir(global), 0o700), os.WriteFile(global, []byte("global\n"), 0o600)))
	f.write(".gitignore", "build/\n*.log\n", ".git/info/exclude", "local\n")
	diff := f.turn(func() {
		f.write("build/keep", "2\n", "build/out", "x", "kept.log", "2\n", "new.log", "x", "local", "x", "global", "x")
		f.git("rm", "-q", "build/drop")
		f.must(unix.Mkfifo(f.abs("pipe"), 0o600))
	})
	f.expect(diff.Changes, "deleted build/drop +0 -1", "modified build/keep +1 -1", "modified kept.log +1 -1")
	f.expectOmitted(diff)

	f.write(".git/mine", "configured\n")
	f.git("config", "core.excludesFile", f.abs(".git/mine"))
	f.expect(f.turn(func() { f.write("configured", "x") }).Changes)
}

func TestRewrittenGitignoreLeavesSecretsAlone(t *testing.T) {
	f := newRepo(t, ".gitignore", ".env\ncache/\n")
	f.write(".env", "SECRET=1\n", "cache/a", "x", "notes", "mine\n", "drafts/a", "mine\n")
	diff := f.roundTrip(func() { f.write(".gitignore", "notes\ndrafts\n") })
	f.expect(diff.Changes, "modified .gitignore +2 -2")
	f.expectOmitted(diff, ".env", "cache/a", "drafts/a", "notes")
}

func TestRemovedIgnoredPathsAreNamed(t *testing.T) {
	f := newRepo(t, ".gitignore", "*.env\n")
	for i := range maxOmissions + 1 {
		f.write(fmt.Sprintf("many/%d.env", i), "x")
	}
	diff := f.turn(func() { f.remove("many") })
	f.equal([]int{len(diff.Changes), len(diff.Omitted), diff.OmittedCount}, []int{0, maxOmissions, maxOmissions + 1})
}

func TestTrackBringsInIgnoredFiles(t *testing.T) {
	f := newRepo(t, ".gitignore", "*.env\nbuild/\nout/\n", "a", "1\n")
	f.write("old.env", "1\n", "other.env", "1\n", "linked.env", "l\n", "build/deep/old", "1\n", "build/other", "1\n")
	f.must(errors.Join(os.Chmod(f.abs("old.env"), 0o600), os.Symlink("linked.env", f.abs("link"))))
	start, base := f.tree(f.root), f.snapshot()

	same, err := f.Track(ctx, base, "a", "../outside", "/", ".git/config")
	f.must(err)
	f.equal(same, base)
	for _, path := range []string{"old.env", "old.env", "new.env", "link", "build/deep/old", "build/made/new", "out/new"} {
		base, err = f.Track(ctx, base, f.abs(path))
		f.must(err)
		f.write(path, "agent\n")
	}
	f.reopen(f.store.dir)
	diff := f.since(base)
	f.expect(diff.Changes, "modified build/deep/old +1 -1", "added build/made/new +1 -0", "modified linked.env +1 -1",
		"added new.env +1 -0", "modified old.env +1 -1", "added out/new +1 -0")
	f.expectOmitted(diff)
	f.restore(diff.Changes, Undo)
	f.equal(f.tree(f.root), start)
}

func TestLargeFilesAreNamedButNeverRestored(t *testing.T) {
	f := newRepo(t, "grows", "small\n", "shrinks", "", "still", "", "a", "1\n")
	grow := func(path string) { f.must(os.Truncate(f.abs(path), 1<<33)) }
	grow("shrinks")
	grow("still")
	diff := f.turn(func() {
		f.write("new", "", "shrinks", "small now\n", "a", "2\n")
		grow("new")
		grow("grows")
	})
	f.expect(diff.Changes, "modified a +1 -1", "modified grows +0 -0", "added new +0 -0", "modified shrinks +0 -0")
	f.equal(diff.Changes[2].Note, "larger than 16 MiB")
	f.equal(f.OnDisk(diff.Changes), []DiskState{AsAfter, AsAfter, AsAfter, AsAfter})
	f.equal(strings.Count(f.patch(diff.Changes, PatchOptions{}), "diff --git"), 1)
	f.equal(expectError[*UnknownContentError](f, f.Restore(ctx, diff.Changes, Undo, "key")).Paths, []string{"grows", "new", "shrinks"})
	f.equal(f.read("a"), "2\n")
}

func TestLargeFolderIsLeftOutAndLargeWorkspaceRefused(t *testing.T) {
	f := newRepo(t, "tracked/a", strings.Repeat("x", 200), "src/a", "1\n")
	f.limits.folderFiles, f.limits.folderUntrackedBytes = 5, 100
	f.write("heavy/a", strings.Repeat("x", 101))
	for i := range 6 {
		f.write(fmt.Sprint("crowded/", i), "x")
	}
	diff := f.turn(func() { f.write("src/a", "2\n"); f.remove("crowded/0") })
	f.expect(diff.Changes, "modified src/a +1 -1")
	f.expectOmitted(diff, "crowded", "heavy")
	f.expectOmitted(f.turn(func() {}), "heavy")

	for _, lower := range []func(*limits){
		func(l *limits) { l.files = 5 },
		func(l *limits) { l.untrackedBytes = 5 },
		func(l *limits) { l.readBytes = 5 },
	} {
		f.reopen(filepath.Join(t.TempDir(), "snapshots"))
		lower(&f.limits)
		_, err := f.Snapshot(ctx)
		_ = expectError[*LimitError](f, err)
		f.equal(f.tree(f.vault.path(objectsDir)), map[string]string{})
	}
}

func TestUnreadablePathsAreNeverCalledAdded(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	f := newRepo(t, "file", "x\n", "folder/a", "x\n")
	f.must(errors.Join(os.Chmod(f.abs("file"), 0), os.Chmod(f.abs("folder"), 0)))
	diff := f.turn(func() { f.must(errors.Join(os.Chmod(f.abs("file"), 0o644), os.Chmod(f.abs("folder"), 0o755))) })
	f.expect(diff.Changes, "modified file +0 -0")
	f.equal(diff.Changes[0].Restorable(), false)
	f.expectOmitted(diff, "folder")
}

func TestDataFolderIsPrivateAndNeverSnapshotted(t *testing.T) {
	f := newRepo(t, "a", "1\n")
	f.reopen(f.abs("sub/data/snapshots"))
	base, err := f.Track(ctx, f.snapshot(), "sub/data/token")
	f.must(err)
	f.write("sub/data/token", "secret", "a", "2\n")
	f.expect(f.since(base).Changes, "modified a +1 -1")
	for path, state := range f.tree(f.store.dir) {
		if state[4:10] != "------" {
			t.Errorf("%s has mode %s", path, state[:10])
		}
	}
}
