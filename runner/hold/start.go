package hold

import (
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"viewport/runner/proc"
)

// Spec is a command to hold.
type Spec struct {
	Path       string   // absolute
	Args, Env  []string // Args[0] included; Env is the whole environment
	Cwd        string
	Cols, Rows int
	Umask      int  // used as given, so 0 masks nothing
	Pipes      bool // no PTY at all, as also where none can be had; stderr is a pipe of its own
	StdinPipe  bool // a PTY for output and as controlling terminal, but stdin is a pipe

	// Outside, in place of a command, is a process that the run lasts no longer than.
	Outside *proc.ID
}

// Started describes a command that is running.
type Started struct {
	HolderPID, PID int
	Pipes          bool
}

// launch and outcome travel as gob because JSON would alter strings that are not UTF-8.
type (
	launch struct {
		Version int
		Spec    Spec
	}
	outcome struct {
		Started Started
		Refusal string
	}
)

// listenerFD is where the holder finds its socket.
const listenerFD = 3

// Start runs holderCmd with dir as its last argument, which must lead to Main.
// It creates dir, which serves one run only, and returns once the command has
// started, or with the reason why it could not.
func Start(holderCmd []string, dir string, spec Spec) (Started, error) {
	if err := checkSize(spec.Cols, spec.Rows); err != nil {
		return Started{}, err
	}
	if spec.Outside == nil && (!filepath.IsAbs(spec.Path) || len(spec.Args) == 0) {
		return Started{}, fmt.Errorf("start %q: an absolute path and a first argument are needed", spec.Path)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Started{}, err
	}
	// The socket listens before the holder exists, so one that is still starting never looks dead.
	socket, err := listen(dir)
	if err != nil {
		return Started{}, fmt.Errorf("create the holder's socket: %w", err)
	}
	defer socket.Close()
	log, err := os.OpenFile(filepath.Join(dir, "holder.log"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return Started{}, fmt.Errorf("create the holder's log: %w", err)
	}
	defer log.Close()

	cmd := exec.Command(holderCmd[0], slices.Concat(holderCmd[1:], []string{dir})...)
	cmd.Args[0] = proc.HolderName
	cmd.Dir = "/"
	cmd.Env = append(os.Environ(), "GOMAXPROCS=2") // each processor costs memory
	cmd.Stderr = log
	cmd.ExtraFiles = []*os.File{socket}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	result, err := handOver(cmd, spec)
	if err != nil {
		said, _ := os.ReadFile(log.Name())
		return Started{}, fmt.Errorf("start the holder: %w %.500s", err, said)
	}
	return result.Started, refusal(result.Refusal)
}

func handOver(cmd *exec.Cmd, spec Spec) (result outcome, err error) {
	in, err := cmd.StdinPipe()
	if err != nil {
		return result, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return result, err
	}
	if err := cmd.Start(); err != nil {
		return result, err
	}
	err = errors.Join(gob.NewEncoder(in).Encode(launch{version, spec}), in.Close())
	if err == nil {
		err = gob.NewDecoder(out).Decode(&result)
	}
	out.Close()
	go func() { _ = cmd.Wait() }()
	return result, err
}

func checkSize(cols, rows int) error {
	if min(cols, rows) < 1 || max(cols, rows) > math.MaxUint16 {
		return fmt.Errorf("%w, not %dx%d", ErrBadSize, cols, rows)
	}
	return nil
}
