package proc

import (
	"bytes"
	"fmt"

	"golang.org/x/sys/unix"
)

// Process states, from sys/proc.h.
const (
	stateStopped = 4
	stateZombie  = 5
)

func list() ([]Process, error) {
	rows, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	table := make([]Process, len(rows))
	for i := range rows {
		table[i] = fromKernel(&rows[i])
	}
	return table, nil
}

func describe(pid int) (Process, error) {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, err
	}
	return fromKernel(row), nil
}

func fromKernel(row *unix.KinfoProc) Process {
	p := Process{
		ID:      ID{PID: int(row.Proc.P_pid), Start: row.Proc.P_starttime.Nano()},
		Parent:  int(row.Eproc.Ppid),
		Stopped: row.Proc.P_stat == stateStopped,
		ended:   row.Proc.P_stat == stateZombie,
	}
	if p.PID != 0 { // to getsid, 0 means the caller
		p.Session, _ = unix.Getsid(p.PID)
	}
	return p
}

// firstArgument reads a block that holds argc, the executable's path, padding, then the arguments.
func firstArgument(pid int) string {
	block, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(block) < 4 {
		return ""
	}
	_, arguments, _ := bytes.Cut(block[4:], []byte{0})
	first, _, _ := bytes.Cut(bytes.TrimLeft(arguments, "\x00"), []byte{0})
	return string(first)
}
