package workspace

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestUncommittedListsWhatGitWouldCommit(t *testing.T) {
	root := t.TempDir()
	t.Setenv("HOME", root)
	cmd := exec.Command("/bin/sh", "-ec", `mkdir repo; cd repo; git init -q
		commit() { git -c user.name=Dev -c user.email=dev@example.com commit -qm "$1"; }
		for name in same edited gone script folded tracked.log; do echo "$name" > "$name"; done; seq 50 > old; ln -s same link
		echo '*.log' > .gitignore; git add -Af; git update-index --add --cacheinfo "160000,$(printf %040d 1),module"; commit first
		mkdir -p module .agents/approvals; touch module/inner ignored.log .agents/approvals/T.approved
		echo more >> edited; echo more >> tracked.log; rm gone folded; mkdir folded; echo new > folded/inner
		chmod 755 script; chmod 600 same; mv old moved`)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	w := NewStore(filepath.Join(root, "data", "workspaces")).Workspace(filepath.Join(root, "repo"))
	snap, err := w.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	changes, err := w.Uncommitted(t.Context(), snap)
	var got []string
	for _, c := range changes {
		got = append(got, c.Kind+" "+c.Path)
	}
	want := "modified edited, deleted folded, added folded/inner, deleted gone, renamed moved, modified script, modified tracked.log"
	if err != nil || strings.Join(got, ", ") != want {
		t.Fatalf("got %q, %v", got, err)
	}
	if before, err := w.Blob(t.Context(), changes[0].Old.Blob); string(before) != "edited\n" {
		t.Errorf("the committed side is %q, %v", before, err)
	}
}
