package proc

import (
	"context"
	"fmt"
	"net/netip"
	"os/exec"
	"slices"
	"time"
)

type socket struct {
	uid  int
	pids []int
}

// findEstablished asks the system's lsof, which sees only this user's
// processes: another user's socket is not found, and so is a case of doubt.
func findEstablished(from, to netip.AddrPort) (socket, bool) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	listing, err := exec.CommandContext(ctx, "/usr/sbin/lsof",
		"-nPw", fmt.Sprintf("-iTCP:%d", from.Port()), "-sTCP:ESTABLISHED", "-Fpun").Output()
	if err != nil {
		return socket{}, false
	}
	uid, pids := lsofOwners(string(listing), from, to)
	return socket{uid: uid, pids: pids}, len(pids) > 0
}

func (s socket) heldBy(pid int) (bool, error) {
	return slices.Contains(s.pids, pid), nil
}
