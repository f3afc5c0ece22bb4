package proc

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"testing"
)

// connect gives a client, and its connection's addresses as the server sees them.
func connect(t *testing.T, host string) (client *net.TCPConn, local, remote netip.AddrPort) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		t.Skipf("no %s here: %v", host, err)
	}
	t.Cleanup(func() { listener.Close() })
	client, err = net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
	must(t, err)
	server, err := listener.Accept()
	must(t, err)
	t.Cleanup(func() { client.Close(); server.Close() })
	return client, server.LocalAddr().(*net.TCPAddr).AddrPort(), server.RemoteAddr().(*net.TCPAddr).AddrPort()
}

func TestPeerUID(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			client, local, remote := connect(t, host)
			mapped := func(a netip.AddrPort) netip.AddrPort {
				return netip.AddrPortFrom(netip.AddrFrom16(a.Addr().As16()), a.Port())
			}
			for _, pair := range [][2]netip.AddrPort{{local, remote}, {mapped(local), mapped(remote)}} {
				if uid, ok := PeerUID(pair[0], pair[1]); !ok || uid != os.Getuid() {
					t.Errorf("%v: got %d, %v", pair, uid, ok)
				}
			}
			if _, ok := PeerUID(local, local); ok {
				t.Error("a listener counts as a client")
			}
			if _, ok := PeerUID(netip.AddrPort{}, remote); ok {
				t.Error("an address that is not loopback counts")
			}
			client.Close()
			if _, ok := PeerUID(local, remote); ok {
				t.Error("a closed socket counts")
			}
			if _, inside, doubt := PeerInside(local, remote, []int{os.Getpid()}); inside || !doubt {
				t.Errorf("a closed socket: inside %v, doubt %v", inside, doubt)
			}
		})
	}
}

func TestPeerInside(t *testing.T) {
	client, local, remote := connect(t, "127.0.0.1")
	bystander, _ := spawn(t, `sleep 100 & echo ready; wait`)
	if root, inside, doubt := PeerInside(local, remote, []int{bystander}); inside || doubt {
		t.Fatalf("held outside: got %d, %v, %v", root, inside, doubt)
	}
	file, err := client.File()
	must(t, err)
	defer file.Close()
	holder, _ := spawn(t, `(exec -a `+ServerName+` bash -c 'echo ready; sleep 100; :'); :`, file)
	if root, inside, doubt := PeerInside(local, remote, []int{bystander, holder}); root != holder || !inside || doubt {
		t.Fatalf("held under %d: got %d, %v, %v", holder, root, inside, doubt)
	}
}

func TestLsofOwners(t *testing.T) {
	from, to := netip.MustParseAddrPort("127.0.0.1:5000"), netip.MustParseAddrPort("127.0.0.1:3333")
	const server, client = "p10\nu0\nf7\nn127.0.0.1:3333->127.0.0.1:5000\n", "f3\nn127.0.0.1:5000->127.0.0.1:3333\n"
	for listing, want := range map[string][]int{
		server + "p20\nu501\n" + client:                                {20},
		"p20\nu501\n" + client + "p21\nu501\n" + client:                {20, 21},
		"p20\nu501\nn[::ffff:127.0.0.1]:5000->[::ffff:127.0.0.1]:3333": {20},
		"p20\nu501\n" + client + "p21\nu502\n" + client:                nil,
		"p10\nu501\np20\n" + client:                                    nil,
		server:                                                         nil,
	} {
		if uid, pids := lsofOwners(listing, from, to); !slices.Equal(pids, want) || want != nil && uid != 501 {
			t.Errorf("%q: got user %d and %v", listing, uid, pids)
		}
	}
}

func TestLsofOwnersReadsTheRealProgram(t *testing.T) {
	if _, err := exec.LookPath("lsof"); err != nil {
		t.Skip("lsof is not installed")
	}
	_, local, remote := connect(t, "127.0.0.1")
	listing, err := exec.Command("lsof", "-nPw", fmt.Sprintf("-iTCP:%d", remote.Port()), "-sTCP:ESTABLISHED", "-Fpun").Output()
	must(t, err)
	if uid, pids := lsofOwners(string(listing), unmap(remote), unmap(local)); uid != os.Getuid() || !slices.Equal(pids, []int{os.Getpid()}) {
		t.Errorf("got user %d and %v from %q", uid, pids, listing)
	}
}
