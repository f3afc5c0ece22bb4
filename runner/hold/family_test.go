package hold

import (
	"runtime"
	"strings"
	"syscall"
	"testing"

	"viewport/runner/proc"
)

func needsSetsid(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs the setsid program and a subreaper")
	}
}

func interactive(t *testing.T) *run {
	spec := shell(t, "")
	spec.Args = []string{"bash", "--norc", "-i"}
	return startSpec(t, "hold", spec)
}

func TestPauseIsUnseenByAnInteractiveShell(t *testing.T) {
	needsSetsid(t)
	r := interactive(t)
	r.write(`(setsid sleep 100 & echo "<$!>"); sleep 100 & echo "<$!>"; sh -c 'echo "<$$>" go$((1+1)); exec head -n1'; echo "status $?"` + "\n")
	r.expect("go2")
	pids := append(r.pids(), r.PID)
	for range 20 {
		for _, step := range []struct {
			act     func() error
			kind    Kind
			stopped bool
		}{{r.Pause, Paused, true}, {r.Resume, Resumed, false}} {
			must(t, step.act())
			must(t, step.act())
			r.until(step.kind)
			for _, pid := range pids {
				if p, alive := lookUp(t, pid); !alive || p.Stopped != step.stopped || len(pids) != 4 {
					t.Fatalf("after frame kind %d, %d of %v is %+v", step.kind, pid, pids, p)
				}
			}
		}
	}
	r.write("line\n")
	r.expect("status 0")
	if strings.Contains(string(r.output), "Stopped") {
		t.Fatalf("the shell saw it: %q", r.output)
	}
	r.write("exit\n")
	r.exit()
	must(t, syscall.Kill(pids[0], syscall.SIGKILL))
}

func TestResumeLeavesASuspendedJobStopped(t *testing.T) {
	r := start(t, `sleep 100 & kill -STOP $!; echo "<$!>"; read`)
	r.expect(">")
	stopped := func() bool { p, _ := lookUp(t, r.pids()[0]); return p.Stopped }
	eventually(t, "the job stops", stopped)
	must(t, r.Pause())
	must(t, r.Resume())
	if !stopped() {
		t.Fatal("the job was woken")
	}
}

func TestKillLeavesNothing(t *testing.T) {
	t.Parallel()
	needsSetsid(t)
	r := start(t, `trap '' TERM HUP; (setsid sleep 100 & echo "<$!>"); set -m; sleep 100 & echo "<$!>"; trap - TERM; echo ready; exec sleep 100`)
	r.expect("ready")
	must(t, r.Pause())
	must(t, r.Kill())
	r.Close() // the holder sees it through alone
	r.awaitHolderExit()
	r.reopen()
	if f := r.exit(); !f.Killed || f.Signal != "SIGTERM" || len(r.pids()) != 2 {
		t.Fatalf("got %+v after %q", f, r.output)
	}
	for _, pid := range r.pids() {
		if p, alive := lookUp(t, pid); alive {
			t.Errorf("%+v survived", p)
		}
	}
}

func TestKillEscalates(t *testing.T) {
	t.Parallel()
	r := start(t, `trap 'echo declined' TERM; echo ready; while :; do sleep 100; done`)
	r.expect("ready")
	must(t, r.Kill())
	if f := r.exit(); !f.Killed || f.Signal != "SIGKILL" {
		t.Fatalf("got %+v", f)
	}
}

func TestKillSparesANestedServer(t *testing.T) {
	needsSetsid(t)
	r := start(t, `mkfifo fifo; setsid bash -c 'exec -a `+proc.ServerName+` bash -c "echo \"<\$\$>\"; read -t 100 <>fifo"' & read`)
	r.expect(">")
	must(t, r.Kill())
	r.exit()
	if _, alive := lookUp(t, r.pids()[0]); !alive {
		t.Fatal("the server was killed")
	}
	must(t, syscall.Kill(r.pids()[0], syscall.SIGKILL))
}

func TestSignalReachesChildren(t *testing.T) {
	r := start(t, `trap : USR1; set -m; sh -c 'echo ready; exec sleep 100'; exit $?`)
	r.expect("ready")
	wantError(t, r.Signal("SIGNOPE"), ErrBadSignal)
	must(t, r.Signal("SIGUSR1"))
	if f := r.exit(); f.ExitCode != 128+int(syscall.SIGUSR1) || f.Signal != "" || f.Killed {
		t.Fatalf("got %+v", f)
	}
}

func TestWhatIsLeftIsHungUp(t *testing.T) {
	r := start(t, `set -m; sleep 100 & echo "<$!>"; trap '' HUP; sleep 100 & echo "<$!>"; yes &`)
	r.exit()
	r.awaitHolderExit()
	eventually(t, "the job ends", func() bool { _, alive := lookUp(t, r.pids()[0]); return !alive })
	if _, alive := lookUp(t, r.pids()[1]); !alive {
		t.Fatal("a job that ignores SIGHUP was ended")
	}
	must(t, syscall.Kill(r.pids()[1], syscall.SIGKILL))
}
