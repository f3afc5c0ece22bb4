package proc

import (
	"net/netip"
	"strconv"
	"strings"
)

// lsofOwners reads the output of `lsof -nP -Fpun`, and gives the processes that
// hold the socket from→to with their user. It gives none if their users differ.
// Only macOS uses it; it is built everywhere so that it is tested everywhere.
func lsofOwners(listing string, from, to netip.AddrPort) (owner int, pids []int) {
	pid, uid := -1, -1
	for line := range strings.SplitSeq(listing, "\n") {
		if line == "" {
			continue
		}
		value := line[1:]
		switch line[0] {
		case 'p':
			pid, uid = numberOrNone(value), -1
		case 'u':
			uid = numberOrNone(value)
		case 'n':
			near, far, _ := strings.Cut(value, "->")
			if !isAddress(near, from) || !isAddress(far, to) {
				continue
			}
			if pid < 0 || uid < 0 || len(pids) > 0 && uid != owner {
				return 0, nil
			}
			owner, pids = uid, append(pids, pid)
		}
	}
	return owner, pids
}

func numberOrNone(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}

func isAddress(text string, want netip.AddrPort) bool {
	address, err := netip.ParseAddrPort(text)
	return err == nil && unmap(address) == want
}
