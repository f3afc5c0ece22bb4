package workspace

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var ctx = context.Background()

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "workspace-home")
	if err != nil {
		panic(err)
	}
	config := "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o600); err != nil {
		panic(err)
	}
	os.Setenv("HOME", home)
	os.Unsetenv("XDG_CONFIG_HOME")
	defer os.RemoveAll(home)
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line, parsed later, overrides it
		panic(err)
	}
	m.Run()
}

// reporter is what testing and rapid have in common.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// fixture is a workspace with a store of its own. Its methods fail the test on any error.
type fixture struct {
	reporter
	*Workspace
	store *Store
}

func newFolder(t testing.TB) *fixture { return folderIn(t, t.TempDir()) }

func folderIn(t reporter, dir string) *fixture {
	dir = realPath(dir)
	f := &fixture{reporter: t, store: NewStore(filepath.Join(dir, "data", "snapshots"))}
	f.must(os.Mkdir(filepath.Join(dir, "work"), 0o755))
	f.Workspace = f.store.Workspace(filepath.Join(dir, "work"))
	return f
}

// newRepo commits the given paths and contents. Snapshots borrow whatever they can from it.
func newRepo(t testing.TB, files ...string) *fixture {
	f := newFolder(t)
	f.limits.copyFirstFiles = 0
	f.git("init", "-q")
	f.write(files...)
	f.commit()
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatalf("%v", err)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		f.Fatalf("(-want +got)\n%s", diff)
	}
}

func (f *fixture) git(args ...string) string {
	f.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = f.root, []string{"HOME=" + os.Getenv("HOME"), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f *fixture) commit() {
	f.Helper()
	f.git("add", "-A")
	f.git("commit", "-q", "--allow-empty", "-m", "work")
}

// write takes paths and contents in turn.
func (f *fixture) write(files ...string) {
	f.Helper()
	for i := 0; i < len(files); i += 2 {
		f.must(os.MkdirAll(filepath.Dir(f.abs(files[i])), 0o755))
		f.must(os.WriteFile(f.abs(files[i]), []byte(files[i+1]), 0o644))
	}
}

func (f *fixture) read(path string) string {
	f.Helper()
	data, err := os.ReadFile(f.abs(path))
	f.must(err)
	return string(data)
}

func (f *fixture) remove(path string) { f.Helper(); f.must(os.RemoveAll(f.abs(path))) }

func (f *fixture) snapshot() Snapshot {
	f.Helper()
	snap, err := f.Snapshot(ctx)
	f.must(err)
	return snap
}

func (f *fixture) since(from Snapshot) Diff {
	f.Helper()
	diff, err := f.Diff(ctx, "run", from, f.snapshot())
	f.must(err)
	return diff
}

func (f *fixture) turn(edit func()) Diff {
	f.Helper()
	from := f.snapshot()
	edit()
	return f.since(from)
}

func (f *fixture) restore(changes []Change, dir Direction) {
	f.Helper()
	f.must(f.Restore(ctx, changes, dir, "key"))
}

func (f *fixture) patch(changes []Change, opt PatchOptions) string {
	f.Helper()
	patch, err := f.Patch(ctx, changes, opt)
	f.must(err)
	return string(patch)
}

func (f *fixture) expect(changes []Change, want ...string) {
	f.Helper()
	var got []string
	for _, c := range changes {
		got = append(got, fmt.Sprintf("%s %s +%d -%d", c.Kind, strings.TrimPrefix(c.OldPath+">"+c.Path, ">"), c.Added, c.Removed))
	}
	f.equal(got, want)
}

func (f *fixture) expectOmitted(diff Diff, want ...string) {
	f.Helper()
	var got []string
	for _, o := range diff.Omitted {
		got = append(got, o.Path)
	}
	f.equal(got, want)
}

// tree returns the mode and content of everything under dir, bar .git folders below it.
func (f *fixture) tree(dir string) map[string]string {
	f.Helper()
	state := map[string]string{}
	f.must(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return err
		}
		if info.Name() == ".git" && info.IsDir() {
			return fs.SkipDir
		}
		var content []byte
		target, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		state[path[len(dir)+1:]] = fmt.Sprintf("%v %s%s", info.Mode(), target, content)
		return err
	}))
	return state
}

// roundTrip runs a turn, and checks that undo gives its start and redo its end.
func (f *fixture) roundTrip(edit func()) Diff {
	f.Helper()
	start := f.tree(f.root)
	diff := f.turn(edit)
	end := f.tree(f.root)
	f.restore(diff.Changes, Undo)
	f.equal(f.tree(f.root), start)
	f.restore(diff.Changes, Redo)
	f.equal(f.tree(f.root), end)
	return diff
}

func (f *fixture) reopen(dir string) {
	f.store = NewStore(dir)
	f.Workspace = f.store.Workspace(f.root)
}
