package proc

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// spawn runs a script in a group of its own, and gives the first line that it prints.
func spawn(t *testing.T, script string, files ...*os.File) (pid int, line string) {
	t.Helper()
	cmd := exec.Command("/bin/bash", "--norc", "-c", script)
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}
	cmd.ExtraFiles = files
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	line, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return cmd.Process.Pid, strings.TrimSpace(line)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func treePIDs(t *testing.T, root, claimed int) (pids []int) {
	tree, err := Tree(root, func(p Process) bool { return p.PID == claimed })
	must(t, err)
	for _, p := range tree {
		pids = append(pids, p.PID)
	}
	return pids
}

func TestTreeAndAncestors(t *testing.T) {
	child, line := spawn(t, `ln -s /bin/sh ~/'a) Z (b'; ~/'a) Z (b' -c 'echo $$; sleep 100; :'; :`)
	grandchild, _ := strconv.Atoi(line)
	if got := treePIDs(t, os.Getpid(), 0); len(got) < 2 || got[0] != child || got[1] != grandchild {
		t.Errorf("tree %v, want %d then %d", got, child, grandchild)
	}
	if got := Ancestors(grandchild); len(got) < 2 || got[0] != child || got[1] != os.Getpid() {
		t.Errorf("ancestors %v, want %d then %d", got, child, os.Getpid())
	}
	if got := Ancestors(1 << 30); got != nil {
		t.Errorf("no process has the ancestors %v", got)
	}
}

func TestTreeIsCutAtServersAndHolders(t *testing.T) {
	for _, name := range []string{ServerName, HolderName} {
		nested, line := spawn(t, `exec -a `+name+` bash -c 'sleep 100 & echo $!; wait'`)
		child, _ := strconv.Atoi(line)
		if got := treePIDs(t, os.Getpid(), 0); len(got) != 0 {
			t.Errorf("%s: the tree has %v", name, got)
		}
		if got := treePIDs(t, os.Getpid(), nested); !slices.Equal(got, []int{nested, child}) {
			t.Errorf("%s: claimed, the tree has %v", name, got)
		}
	}
}
