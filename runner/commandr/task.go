// Package commandr reads Commandr's .agents/ bus, and writes and removes approval tokens on it.
//
// A repository can hold anything under that name, so no symbolic link on the bus is followed and only
// regular files are read. Nothing but a token is ever put there, not even a temporary file.
package commandr

import (
	"errors"
	"strings"
)

const maxTaskLength = 200

// ErrUnsafeTask says that a task's id cannot be used as a file name.
var ErrUnsafeTask = errors.New("a task's id may have only letters, digits, dots, dashes and underscores, and at most 200")

// TaskOfBranch gives the task that a branch names, or nothing.
func TaskOfBranch(branch string) string {
	if task, ok := strings.CutPrefix(branch, "agent/"); ok {
		return task
	}
	return ""
}

// CheckTask refuses an id that is not safe in a path.
func CheckTask(task string) error {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	if task == "" || task == "." || task == ".." || len(task) > maxTaskLength || strings.Trim(task, safe) != "" {
		return ErrUnsafeTask
	}
	return nil
}

// packetID gives the id in a packet's front matter. As in Commandr's own tools, quotes are part of it.
func packetID(packet string) string {
	first, rest, _ := strings.Cut(packet, "\n")
	if strings.TrimSpace(first) != "---" {
		return ""
	}
	for line := range strings.Lines(rest) {
		if id, ok := strings.CutPrefix(line, "id:"); ok {
			return strings.TrimSpace(id)
		}
		if strings.TrimSpace(line) == "---" {
			break
		}
	}
	return ""
}
