package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// withWorktree returns the user's checkout, a worktree of it, and a fixture for that worktree.
func withWorktree(t *testing.T) (user *fixture, tree Worktree, agent *fixture) {
	user = newRepo(t, ".gitignore", "*.env\ndeps/\n", "a", "1\n", "b", "1\n")
	user.write(".env", "secret\n", "sub/x.env", "x\n", "deps/lib/a", "dep\n", "untracked", "mine\n")
	user.must(os.Chmod(user.abs(".env"), 0o600))
	tree, err := AddWorktree(ctx, user.root, filepath.Join(user.dataDir, "worktrees", "one"), "agent/one", []string{".env", "deps/", "untracked"})
	user.must(err)
	return user, tree, &fixture{reporter: t, store: user.store, Workspace: user.store.Workspace(tree.Dir)}
}

func expectStatus(f *fixture, tree Worktree, want WorktreeStatus) {
	f.Helper()
	status, err := tree.Status(ctx)
	f.must(err)
	f.equal(status, want)
}

func TestWorktreeFromStartToMerge(t *testing.T) {
	user, tree, agent := withWorktree(t)
	files := agent.tree(agent.root)
	user.equal([]string{tree.Base, files[".env"], agent.read("deps/lib/a"), files["sub/x.env"], files["untracked"]},
		[]string{"main", "-rw------- secret\n", "dep\n", "", ""})
	user.equal(errors.Is(tree.Commit(ctx, "nothing"), ErrNothingToCommit), true)

	agent.expect(agent.turn(func() { agent.write("a", "2\n", "new file", "x\n") }).Changes, "modified a +1 -1", "added new file +1 -0")
	expectStatus(user, tree, WorktreeStatus{Uncommitted: []string{"a", "new file"}})
	_ = expectError[*UnsavedWorkError](user, tree.Merge(ctx))
	_ = expectError[*UnsavedWorkError](user, tree.Remove(ctx, false))
	user.write(".git/hooks/post-commit", "#!/bin/sh\nwhile echo busy; do sleep 0.1; done &\n")
	user.must(os.Chmod(user.abs(".git/hooks/post-commit"), 0o700))
	user.must(tree.Commit(ctx, "--agent's work"))
	user.remove(".git/hooks/post-commit")
	user.equal(expectError[*UnsavedWorkError](user, tree.Remove(ctx, false)).Unmerged, 1)

	user.git("commit", "-q", "--allow-empty", "-m", "meanwhile")
	user.write("b", "dirty\n")
	user.must(tree.Merge(ctx))
	user.equal(user.read("a")+user.read("b"), "2\ndirty\n")
	expectStatus(user, tree, WorktreeStatus{})
	user.must(tree.Remove(ctx, false))
	expectStatus(user, tree, WorktreeStatus{Gone: true})
	user.equal(user.git("branch", "--list", "agent/*"), "")
	user.must(tree.Remove(ctx, false))
}

func TestMergeStopsCleanly(t *testing.T) {
	for name, tc := range map[string]struct {
		prepare func(*fixture)
		want    *MergeError
	}{
		"conflict":     {func(f *fixture) { f.write("a", "user\n"); f.commit() }, &MergeError{Paths: []string{"a"}}},
		"dirty file":   {func(f *fixture) { f.write("a", "user\n") }, &MergeError{Paths: []string{"a"}, Dirty: true}},
		"ignored file": {func(f *fixture) { f.write("new.env", "user\n") }, &MergeError{Paths: []string{"new.env"}, Dirty: true}},
		"other branch": {func(f *fixture) { f.git("checkout", "-q", "-b", "other") }, nil},
		"hook refuses": {func(f *fixture) {
			f.commit()
			f.write(".git/hooks/pre-merge-commit", "#!/bin/sh\nexit 1\n")
			f.must(os.Chmod(f.abs(".git/hooks/pre-merge-commit"), 0o700))
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			user, tree, agent := withWorktree(t)
			agent.write("a", "agent\n", "new.env", "agent\n")
			agent.git("add", "--force", "new.env")
			user.must(tree.Commit(ctx, "work"))
			tc.prepare(user)
			user.write("b", "unrelated\n")
			state := func() []any { return []any{user.tree(user.root), user.git("status"), user.git("rev-parse", "HEAD")} }
			before := state()
			err := tree.Merge(ctx)
			got, _ := errors.AsType[*MergeError](err)
			user.equal([]any{err != nil, got}, []any{true, tc.want})
			user.equal(state(), before)
		})
	}
}

func TestRemoveKeepsUnmergedWork(t *testing.T) {
	user, tree, agent := withWorktree(t)
	agent.commit()
	agent.git("checkout", "-q", "--detach")
	agent.commit()
	expectStatus(user, tree, WorktreeStatus{Unmerged: 2})
	agent.remove("")
	user.equal(expectError[*UnsavedWorkError](user, tree.Remove(ctx, false)).WorktreeStatus, WorktreeStatus{Unmerged: 1, Gone: true})
	user.must(tree.Remove(ctx, true))
	user.equal(user.git("branch", "--list", "agent/*"), "")
}

func TestAddWorktreeRefusesAndLeavesNothing(t *testing.T) {
	user, tree, _ := withWorktree(t)
	fresh := filepath.Join(t.TempDir(), "new")
	before := user.git("branch") + user.git("worktree", "list")
	for _, tc := range []struct{ repo, dir, branch, glob string }{
		{user.root, fresh, tree.Branch, ".env"},
		{user.root, fresh, "--force", ".env"},
		{user.root, fresh, "a b", ".env"},
		{user.root, tree.Dir, "two", ".env"},
		{user.root, fresh, "two", "../*"},
		{t.TempDir(), fresh, "two", ".env"},
	} {
		if _, err := AddWorktree(ctx, tc.repo, tc.dir, tc.branch, []string{tc.glob}); err == nil {
			t.Errorf("%+v was accepted", tc)
		}
		user.equal(user.git("branch")+user.git("worktree", "list"), before)
	}
}
