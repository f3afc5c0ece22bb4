// Package proc reports what the operating system says of processes and of
// loopback TCP connections, on Linux and macOS. It only reads, and every answer
// is a snapshot that may be stale by the time it is used.
package proc

import "slices"

// A process started with one of these as its argv[0] belongs to no run, even
// if it was started from inside one: Tree leaves it and its descendants out.
const (
	ServerName = "viewport-server"
	HolderName = "viewport-holder"
)

// Process is one row of the process table.
type Process struct {
	ID
	Parent  int
	Session int
	Stopped bool
	ended   bool // a zombie
}

// ID tells a process from a later one that is given the same pid.
type ID struct {
	PID   int
	Start int64
}

// Tree lists the living descendants of root, parents before their children,
// without nested servers and holders. A process for which claim is true counts
// wherever it is, with its descendants: macOS hands orphans to launchd.
func Tree(root int, claim func(Process) bool) ([]Process, error) {
	table, err := list()
	if err != nil {
		return nil, err
	}
	var tree []Process
	inside := map[int]bool{root: true}
	for _, p := range parentsFirst(table) {
		if p.PID == root || p.ended {
			continue
		}
		if claim(p) || inside[p.Parent] && !standsAlone(p.PID) {
			inside[p.PID] = true
			tree = append(tree, p)
		}
	}
	return tree, nil
}

// Ancestors lists the parent of pid, its parent, and so on up to the first process.
func Ancestors(pid int) []int {
	var chain []int
	for {
		p, err := describe(pid)
		if err != nil || p.Parent == 0 || slices.Contains(chain, p.Parent) {
			return chain
		}
		pid = p.Parent
		chain = append(chain, pid)
	}
}

func standsAlone(pid int) bool {
	name := firstArgument(pid)
	return name == ServerName || name == HolderName
}

func parentsFirst(table []Process) []Process {
	listed := make(map[int]bool, len(table))
	for _, p := range table {
		listed[p.PID] = true
	}
	ordered := make([]Process, 0, len(table))
	children := make(map[int][]Process)
	for _, p := range table {
		if listed[p.Parent] && p.Parent != p.PID {
			children[p.Parent] = append(children[p.Parent], p)
		} else {
			ordered = append(ordered, p)
		}
	}
	for i := 0; i < len(ordered); i++ {
		ordered = append(ordered, children[ordered[i].PID]...)
	}
	return ordered
}
