package hold

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"viewport/runner/proc"
)

const (
	killGrace    = 1500 * time.Millisecond
	killPatience = 5 * time.Second // for a process that is stuck in the kernel
	stopPatience = 500 * time.Millisecond
)

// family is every process of the run. Apart from await, its methods are called one at a time.
type family struct {
	leader  int
	stopped []proc.ID     // by pause, parents first; nil unless paused
	killed  chan struct{} // nil until kill, and closed when that is over

	mu    sync.Mutex
	known map[proc.ID]bool // where there is no subreaper, this keeps orphans in the family
}

func newFamily(leader int) *family { return &family{leader: leader} }

// members lists parents before their children.
func (f *family) members() ([]proc.Process, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	members, err := proc.Tree(os.Getpid(), func(p proc.Process) bool {
		// A known process whose parent is still ours is judged afresh: it may have become a server.
		return p.Session == f.leader || f.known[p.ID] && p.Parent == 1
	})
	f.known = make(map[proc.ID]bool, len(members))
	for _, p := range members {
		f.known[p.ID] = true
	}
	return members, err
}

// await gives the leader's end. Orphans are reaped meanwhile, and afterwards.
func (f *family) await() unix.WaitStatus {
	end := make(chan unix.WaitStatus, 1)
	go func() {
		for {
			var status unix.WaitStatus
			pid, err := unix.Wait4(-1, &status, 0, nil)
			if pid == f.leader {
				end <- status
			}
			if err != nil && err != unix.EINTR {
				return
			}
		}
	}()
	return <-end
}

// signal fails only if no process could be reached.
func (f *family) signal(signals ...unix.Signal) error {
	members, err := f.members()
	reached := false
	for _, sig := range signals {
		for _, p := range members {
			refused := send(p, sig)
			reached, err = reached || refused == nil, errors.Join(err, refused)
		}
	}
	if reached {
		return nil
	}
	return err
}

func send(p proc.Process, sig unix.Signal) error {
	if err := unix.Kill(p.PID, sig); err != nil && err != unix.ESRCH {
		return fmt.Errorf("send %s to process %d: %w", unix.SignalName(sig), p.PID, err)
	}
	return nil
}

func (f *family) paused() bool { return f.stopped != nil }

// pause stops a process only once its parent is seen to be stopped: a shell
// that saw its job stop would take the terminal from it. Jobs that were
// already stopped are left alone, and so stay stopped after resume.
func (f *family) pause() error {
	if f.killed != nil {
		return ErrEnded
	}
	f.stopped = []proc.ID{}
	sent := make(map[proc.ID]bool)
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		late := time.Since(start) > stopPatience
		members, err := f.members()
		running := make(map[int]bool)
		for _, p := range members {
			if p.Stopped {
				continue
			}
			running[p.PID] = true
			if !sent[p.ID] && (late || !running[p.Parent]) {
				sent[p.ID], f.stopped = true, append(f.stopped, p.ID)
				err = errors.Join(err, send(p, unix.SIGSTOP))
			}
		}
		if err != nil {
			f.resume()
			return err
		}
		if len(running) == 0 || late {
			return nil
		}
	}
}

func (f *family) resume() {
	_, _ = f.members() // refreshes known, so that a pid that was reused is passed over
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, id := range slices.Backward(f.stopped) {
		if f.known[id] {
			_ = unix.Kill(id.PID, unix.SIGCONT)
		}
	}
	f.stopped = nil
}

func (f *family) kill() error {
	if f.killed != nil {
		return nil
	}
	if err := f.signal(unix.SIGTERM, unix.SIGCONT); err != nil {
		return err
	}
	f.killed = make(chan struct{})
	go func() {
		defer close(f.killed)
		// A listing can miss a process that forks and exits meanwhile, so it takes two empty ones.
		for start, empty := time.Now(), 0; empty < 2 && time.Since(start) < killGrace+killPatience; {
			members, err := f.members()
			if len(members) == 0 && err == nil {
				empty++
				continue
			}
			empty = 0
			if time.Since(start) >= killGrace {
				for _, p := range members {
					_ = send(p, unix.SIGKILL)
				}
			}
			time.Sleep(min(time.Since(start)+time.Millisecond, 25*time.Millisecond))
		}
	}()
	return nil
}

// settle deals with what the leader left behind. Unless the run was killed, the
// terminal's session is hung up, which spares what used nohup or setsid.
func (f *family) settle() (killed bool) {
	if f.killed != nil {
		<-f.killed
		return true
	}
	if f.paused() {
		f.resume()
	}
	members, _ := f.members()
	for _, p := range members {
		if p.Session == f.leader {
			_ = send(p, unix.SIGHUP)
			_ = send(p, unix.SIGCONT)
		}
	}
	return false
}
