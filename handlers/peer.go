package handlers

import (
	"maps"
	"net"
	"os"
	"slices"

	"github.com/gofiber/fiber/v2"

	"viewport/runner"
	"viewport/runner/proc"
)

// peer is what the OS says of a connection's other end. In any case of doubt it says nothing.
type peer struct {
	owner    bool   // the user who runs the server
	stranger bool   // another user of this machine
	runID    string // set if that end belongs to a process of this run
}

// peerListener gives each connection a place to remember its peer.
type peerListener struct{ net.Listener }

type peerConn struct {
	*net.TCPConn
	known *peer
}

func (l peerListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &peerConn{TCPConn: conn.(*net.TCPConn)}, nil
}

func peerOf(c *fiber.Ctx, runs *runner.Runner) peer {
	conn := c.Context().Conn().(*peerConn)
	if conn.known != nil {
		return *conn.known
	}
	local, remote := conn.LocalAddr().(*net.TCPAddr).AddrPort(), conn.RemoteAddr().(*net.TCPAddr).AddrPort()
	uid, ok := proc.PeerUID(local, remote)
	if !ok {
		return peer{}
	}
	holders := runs.Holders()
	holder, inside, doubt := proc.PeerInside(local, remote, slices.Collect(maps.Keys(holders)))
	conn.known = &peer{owner: uid == os.Geteuid() && !doubt, stranger: uid != os.Geteuid()}
	if inside {
		conn.known.runID = holders[holder]
	}
	return *conn.known
}
