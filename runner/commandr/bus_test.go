package commandr

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"
)

// busAfter makes a checkout with a claimed task T and a folder beside it, and then runs a script there.
func busAfter(t *testing.T, script string) Bus {
	t.Helper()
	root := t.TempDir()
	cmd := exec.Command("/bin/sh", "-ec", `mkdir -p outside repo/.agents/claimed; cd repo
		printf -- '---\nid: T\n---\n' > .agents/claimed/host_1_a.md; `+script)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return Bus(filepath.Join(root, "repo"))
}

func TestClaimIsByFrontMatterAlone(t *testing.T) {
	bus := busAfter(t, `cd .agents/claimed; printf -- '---\r\ntype: review\r\nid:  crlf \r\n---\r\n' > b.md
		printf -- '---\n---\nid: body\n' > name.md; printf -- '---\nid: "quoted"\n---\n' > c.md; mkfifo pipe.md
		printf -- '---\nid: linked\n---\n' > ../../../outside/p.md; ln -s ../../../outside/p.md link.md`)
	for task, want := range map[string]error{
		"T": nil, "crlf": nil, "body": ErrUnclaimed, "name": ErrUnclaimed, "quoted": ErrUnclaimed, "linked": ErrUnclaimed,
		"..": ErrUnsafeTask, "a/b": ErrUnsafeTask, "a b": ErrUnsafeTask, "": ErrUnsafeTask,
	} {
		if got := bus.CheckClaimed(task); !errors.Is(got, want) {
			t.Errorf("%q: got %v, want %v", task, got, want)
		}
	}
}

func TestLinksLeadNowhere(t *testing.T) {
	for _, script := range []string{
		"rm -r .agents; ln -s ../outside .agents",
		"ln -s ../../outside .agents/approvals",
		"mkdir .agents/approvals; ln -s ../../../outside/made .agents/approvals/T.approved",
		"mkdir .agents/approvals; mkfifo .agents/approvals/T.approved",
	} {
		bus := busAfter(t, script)
		err := bus.Approve("T", "ours")
		if outside, _ := os.ReadDir(filepath.Join(string(bus), "../outside")); err == nil || len(outside) > 0 {
			t.Errorf("after %q: got %v, and %v outside", script, err, outside)
		}
	}
}

func TestOnlyOurTokenIsWithdrawn(t *testing.T) {
	bus := busAfter(t, "true")
	if err := errors.Join(bus.Approve("T", "first"), bus.Withdraw("T", "second")); err != nil {
		t.Fatal(err)
	}
	if err := bus.Approve("T", "second"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("approving over a token gave %v", err)
	}
	if err := bus.Withdraw("T", "first"); err != nil {
		t.Fatal(err)
	}
	if _, err := bus.Token("T"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a withdrawn token gave %v", err)
	}
}

func TestSafeTaskStaysInItsFolder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		task := rapid.StringMatching(`[a./\\\x00 ]{0,6}`).Draw(t, "task")
		if CheckTask(task) == nil && filepath.Dir(TokenPath(task)) != ".agents/approvals" {
			t.Fatalf("%q leads to %s", task, TokenPath(task))
		}
	})
}
