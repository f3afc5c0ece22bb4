package hold

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// command is the run's first process, with the holder's ends of its terminal or pipes.
type command struct {
	pid      int
	outputs  []*output
	terminal *input                // nil on pipes
	keys     atomic.Pointer[input] // where typing goes

	// Holding the command's side of the PTY open lets it close and reopen its terminal.
	tty *os.File
}

func startCommand(spec Spec, s *spool, roomMade func()) (*command, error) {
	// Checked apart, because exec's own error would blame the program.
	if _, err := os.Stat(spec.Cwd + "/."); err != nil {
		return nil, fmt.Errorf("working directory %s: %w", spec.Cwd, errors.Unwrap(err))
	}
	c := new(command)
	var stdio [3]*os.File
	if !spec.Pipes {
		if master, tty, err := openTerminal(); err == nil {
			c.tty, stdio = tty, [3]*os.File{tty, tty, tty}
			c.terminal = newInput(master, roomMade)
			c.keys.Store(c.terminal)
			c.outputs = []*output{newOutput(master, Output, s)}
		}
	}
	for i, kind := range []Kind{Input, Output, Stderr} {
		if c.terminal != nil && (kind != Input || !spec.StdinPipe) {
			continue
		}
		ours, theirs, err := openPipe(kind == Input)
		if err != nil {
			return nil, fmt.Errorf("make a pipe: %w", err)
		}
		defer theirs.Close()
		stdio[i] = theirs
		if kind == Input {
			c.keys.Store(newInput(ours, roomMade))
		} else {
			c.outputs = append(c.outputs, newOutput(ours, kind, s))
		}
	}
	if err := c.resize(spec.Cols, spec.Rows); err != nil {
		return nil, err
	}
	return c, c.spawn(spec, stdio)
}

func (c *command) spawn(spec Spec, stdio [3]*os.File) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := prepareParent(); err != nil {
		return err
	}
	defer unix.Umask(unix.Umask(spec.Umask))
	c.pid, err = syscall.ForkExec(spec.Path, spec.Args, &syscall.ProcAttr{
		Dir:   spec.Cwd,
		Env:   spec.Env,
		Files: []uintptr{stdio[0].Fd(), stdio[1].Fd(), stdio[2].Fd()}, // Fd makes them blocking
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: c.terminal != nil, Ctty: 1},
	})
	if err != nil {
		return fmt.Errorf("start %s: %w", spec.Path, err)
	}
	return nil
}

// catchUp spools all the output that has been written so far.
func (c *command) catchUp() {
	for _, out := range c.outputs {
		out.catchUp()
	}
}

func (c *command) resize(cols, rows int) error {
	if c.terminal == nil {
		return nil
	}
	if err := unix.IoctlSetWinsize(c.terminal.fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)}); err != nil {
		return fmt.Errorf("resize the terminal: %w", err)
	}
	return nil
}

func (c *command) answer(p []byte) {
	if c.terminal != nil && c.terminal.admits() == nil {
		c.terminal.push(p)
	}
}

func (c *command) closeInput() {
	keys := c.keys.Load()
	if keys == c.terminal {
		keys.pushEndOfFile()
		return
	}
	keys.close()
	if c.terminal != nil {
		c.keys.Store(c.terminal)
	}
}

func openTerminal() (master int, tty *os.File, err error) {
	file, tty, err := pty.Open()
	if err != nil {
		return 0, nil, err
	}
	master, err = detach(file)
	return master, tty, errors.Join(err, useUTF8(tty))
}

// useUTF8 makes Backspace erase a whole character in a line that is being typed.
func useUTF8(tty *os.File) error {
	modes, err := unix.IoctlGetTermios(int(tty.Fd()), getTermios)
	if err != nil {
		return err
	}
	modes.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(int(tty.Fd()), setTermios, modes)
}

func openPipe(weWrite bool) (ours int, theirs *os.File, err error) {
	near, far, err := os.Pipe()
	if err != nil {
		return 0, nil, err
	}
	if weWrite {
		near, far = far, near
	}
	ours, err = detach(near)
	return ours, far, err
}
