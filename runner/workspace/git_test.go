package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestHostileRepositoryRunsNothingAndIsUntouched(t *testing.T) {
	f := newRepo(t, "a", "1\n", "b.log", "1\n", "rules", "*\n", ".gitattributes", "* filter=x diff=x merge=x\n")
	outside := t.TempDir()
	script := f.abs(".git/run")
	f.must(os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\ntouch '%s/ran'\n", outside), 0o700))
	f.must(os.WriteFile(filepath.Join(outside, "secret"), []byte("secret\n"), 0o600))
	f.git("update-index", "--split-index")
	f.write(".git/info/exclude", "*.log\n")
	f.must(os.MkdirAll(f.abs(".git/hooks"), 0o700))
	for _, hook := range []string{"post-index-change", "reference-transaction", "post-checkout"} {
		f.must(os.Symlink(script, f.abs(".git/hooks/"+hook)))
	}
	for _, key := range []string{"core.fsmonitor", "core.pager", "core.sshCommand", "core.alternateRefsCommand", "diff.external",
		"diff.x.textconv", "diff.x.command", "filter.x.clean", "filter.x.smudge", "filter.x.process"} {
		f.git("config", key, script)
	}
	f.git("config", "core.worktree", outside)
	f.must(os.Symlink("rules", f.abs(".gitignore"))) // git does not follow this either
	for _, name := range []string{"GIT_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_TRACE"} {
		t.Setenv(name, filepath.Join(outside, name))
	}
	t.Setenv("GIT_EXTERNAL_DIFF", script)
	repoBefore, outsideBefore := f.tree(f.abs(".git")), f.tree(outside)

	f.equal(Locate(ctx, f.root).Root, f.root)
	diff := f.roundTrip(func() {
		f.write("a", "2\n", "b.log", "2\n")
		f.must(errors.Join(os.Symlink(outside, f.abs("dir")), os.Symlink(filepath.Join(outside, "secret"), f.abs("file"))))
	})
	f.expect(diff.Changes, "modified a +1 -1", "modified b.log +1 -1", "added dir +1 -0", "added file +1 -0")
	base := f.snapshot()
	tracked, err := f.Track(ctx, base, "dir/secret", "file")
	f.must(err)
	f.equal(tracked, base)
	f.equal(strings.Contains(f.patch(diff.Changes, PatchOptions{}), "+secret"), false)
	f.equal(f.tree(f.abs(".git")), repoBefore)
	f.equal(f.tree(outside), outsideBefore)
}

func TestPartialCloneNeverFetches(t *testing.T) {
	f := newRepo(t, "a", "1\n")
	tree := f.git("rev-parse", "HEAD^{tree}")
	f.remove(".git/objects/" + tree[:2] + "/" + tree[2:])
	for key, value := range map[string]string{
		"remote.origin.url": f.root, "remote.origin.promisor": "true", "protocol.file.allow": "always",
		"remote.origin.uploadpack": "touch '" + f.abs("ran") + "'; false",
	} {
		f.git("config", key, value)
	}
	f.expect(f.turn(func() { f.write("a", "2\n") }).Changes, "modified a +1 -1")
	if _, err := os.Stat(f.abs("ran")); err == nil {
		t.Error("the repository's upload-pack command ran")
	}
}

func TestMissingOrHungGit(t *testing.T) {
	f := newRepo(t, "sub/a", "1\n")
	path, bin := os.Getenv("PATH"), t.TempDir()
	t.Setenv("PATH", bin)
	f.equal(Locate(ctx, f.abs("sub")), Place{Root: f.abs("sub"), MainRoot: f.abs("sub")})
	if _, err := f.Snapshot(ctx); !errors.Is(err, ErrNoGit) {
		t.Errorf("without git: %v", err)
	}

	f.must(os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\nsleep 600\n"), 0o700))
	t.Setenv("PATH", bin+":"+path)
	brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	if _, err := f.Snapshot(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with a hung git: %v", err)
	}

	t.Setenv("PATH", path)
	f.expect(f.turn(func() { f.write("sub/a", "2\n") }).Changes, "modified sub/a +1 -1")
}
