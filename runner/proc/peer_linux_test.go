package proc

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const nobody = 65534

func TestPeerUIDOfAMappedClientAndAnotherUser(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	local := listener.Addr().(*net.TCPAddr).AddrPort()
	fd, err := unix.Socket(unix.AF_INET6, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Skipf("no IPv6 here: %v", err)
	}
	defer unix.Close(fd)
	must(t, unix.Connect(fd, &unix.SockaddrInet6{Addr: local.Addr().As16(), Port: int(local.Port())}))
	accept := func() netip.AddrPort {
		conn, err := listener.Accept()
		must(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn.RemoteAddr().(*net.TCPAddr).AddrPort()
	}
	if uid, ok := PeerUID(local, accept()); !ok || uid != os.Getuid() {
		t.Errorf("mapped: got %d, %v", uid, ok)
	}

	other := exec.Command("/bin/bash", "-c", fmt.Sprintf("read </dev/tcp/127.0.0.1/%d", local.Port()))
	other.Dir, other.Env = "/", []string{}
	other.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if err := other.Start(); err != nil {
		t.Skipf("only root can be another user: %v", err)
	}
	t.Cleanup(func() { _ = other.Wait() })
	if uid, ok := PeerUID(local, accept()); !ok || uid != nobody {
		t.Errorf("another user: got %d, %v", uid, ok)
	}
}

func TestUnreadableDescendant(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can read every process")
	}
	// A program that its user may run but not read is not dumpable, like ssh-agent.
	const secretive = `cp /bin/bash ~/sh; chmod 100 ~/sh; mkfifo ~/fifo; ~/sh -c 'echo ready; read <>~/fifo'; :`
	client, local, remote := connect(t, "127.0.0.1")
	idle, _ := spawn(t, secretive)
	if _, inside, doubt := PeerInside(local, remote, []int{idle}); inside || doubt {
		t.Fatalf("held outside: inside %v, doubt %v", inside, doubt)
	}
	file, err := client.File()
	must(t, err)
	holder, _ := spawn(t, secretive, file)
	file.Close()
	client.Close()
	if _, inside, doubt := PeerInside(local, remote, []int{holder}); inside || !doubt {
		t.Fatalf("held out of sight: inside %v, doubt %v", inside, doubt)
	}
}
