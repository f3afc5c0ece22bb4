package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func list() ([]Process, error) {
	names, err := entries("/proc")
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	var table []Process
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		if p, err := describe(pid); err == nil {
			table = append(table, p)
		}
	}
	return table, nil
}

func describe(pid int) (Process, error) {
	var buf [1024]byte
	stat, err := readStart(pid, "stat", buf[:])
	if err != nil {
		return Process{}, err
	}
	// The name before these fields may itself hold spaces and brackets.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const state, parent, session, threads, start = 0, 1, 3, 17, 19
	if len(fields) <= start {
		return Process{}, fmt.Errorf("process %d has a short stat line", pid)
	}
	number := func(field int) int64 {
		n, _ := strconv.ParseInt(fields[field], 10, 64)
		return n
	}
	return Process{
		ID:      ID{PID: pid, Start: number(start)},
		Parent:  int(number(parent)),
		Session: int(number(session)),
		Stopped: fields[state] == "T" || fields[state] == "t",
		// A process whose first thread has ended reads as a zombie while the others run.
		ended: (fields[state] == "Z" || fields[state] == "X") && number(threads) <= 1,
	}, nil
}

func firstArgument(pid int) string {
	var buf [64]byte
	line, _ := readStart(pid, "cmdline", buf[:])
	first, _, _ := bytes.Cut(line, []byte{0})
	return string(first)
}

// readStart takes half the system calls of os.ReadFile, for every process of the machine.
func readStart(pid int, file string, buf []byte) ([]byte, error) {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/"+file, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	n, err := unix.Read(fd, buf)
	return buf[:max(n, 0)], err
}

func entries(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(-1)
}
