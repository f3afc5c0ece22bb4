package proc

import (
	"net/netip"
	"slices"
)

// PeerUID gives the owner of the client end of an established loopback TCP
// connection, whose addresses are as the server sees them. It is not ok for a
// closed socket, or in any other case of doubt.
func PeerUID(local, remote netip.AddrPort) (uid int, ok bool) {
	client, ok := findLoopbackClient(local, remote)
	return client.uid, ok
}

// PeerInside says whether a descendant of one of roots holds the client end of
// the connection, and gives the nearest such root. Nested servers and holders
// count as descendants.
//
// Doubt means that it may be so: the connection cannot be found, or some
// descendant's descriptors cannot be read and no process outside is seen to
// hold it. So an ssh-agent in a run casts no doubt on the user's browser.
func PeerInside(local, remote netip.AddrPort, roots []int) (root int, inside, doubt bool) {
	if len(roots) == 0 {
		return 0, false, false
	}
	client, ok := findLoopbackClient(local, remote)
	if !ok {
		return 0, false, true
	}
	table, err := list()
	if err != nil {
		return 0, false, true
	}
	rootOf := make(map[int]int)
	for _, pid := range roots {
		rootOf[pid] = pid
	}
	var outside []int
	for _, p := range parentsFirst(table) {
		if p.ended || rootOf[p.PID] != 0 {
			continue
		}
		root := rootOf[p.Parent]
		if root == 0 {
			outside = append(outside, p.PID)
			continue
		}
		rootOf[p.PID] = root
		held, err := client.heldBy(p.PID)
		if held {
			return root, true, false
		}
		// A process that has just ended may have left the socket to a child that is not listed.
		doubt = doubt || err != nil
	}
	return 0, false, doubt && !slices.ContainsFunc(outside, func(pid int) bool {
		held, _ := client.heldBy(pid)
		return held
	})
}

func findLoopbackClient(local, remote netip.AddrPort) (socket, bool) {
	if !local.Addr().IsLoopback() || !remote.Addr().IsLoopback() {
		return socket{}, false
	}
	from, to := unmap(remote), unmap(local)
	if from.Addr().Is4() != to.Addr().Is4() {
		return socket{}, false
	}
	return findEstablished(from, to)
}

func unmap(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap().WithZone(""), a.Port())
}
