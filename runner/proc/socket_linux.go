package proc

import (
	"encoding/binary"
	"fmt"
	"net/netip"

	"golang.org/x/sys/unix"
)

type socket struct {
	uid   int
	inode uint32
}

// The structures of sock_diag(7).
type (
	diagID struct {
		FromPort, ToPort [2]byte
		From, To         [16]byte
		Interface        uint32
		Cookie           uint64
	}
	diagRequest struct {
		Header                          unix.NlMsghdr
		Family, Protocol, Extensions, _ uint8
		States                          uint32
		ID                              diagID
	}
	diagAnswer struct {
		Header                                     unix.NlMsghdr
		Family, State, Timer, Retransmits          uint8
		ID                                         diagID
		Expires, ReadQueue, WriteQueue, UID, Inode uint32
	}
)

const tcpEstablished = 1

// findEstablished asks the kernel for one socket by its addresses, which is a
// hash lookup. An IPv4 query also finds IPv6 sockets with mapped addresses.
func findEstablished(from, to netip.AddrPort) (socket, bool) {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: 1 << tcpEstablished}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if from.Addr().Is4() {
		request.Family = unix.AF_INET
	}
	request.ID.Cookie = ^uint64(0) // any
	binary.BigEndian.PutUint16(request.ID.FromPort[:], from.Port())
	binary.BigEndian.PutUint16(request.ID.ToPort[:], to.Port())
	copy(request.ID.From[:], from.Addr().AsSlice())
	copy(request.ID.To[:], to.Addr().AsSlice())

	answer, err := ask(request)
	// The lookup ignores States: it may give a listener, or a closed socket that reads as root's.
	if err != nil || answer.Header.Type != unix.SOCK_DIAG_BY_FAMILY || answer.State != tcpEstablished || answer.Inode == 0 {
		return socket{}, false
	}
	return socket{uid: int(answer.UID), inode: answer.Inode}, true
}

func ask(request diagRequest) (answer diagAnswer, err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return answer, err
	}
	defer unix.Close(fd)
	buf, err := binary.Append(make([]byte, 0, 1024), binary.NativeEndian, request)
	if err != nil {
		return answer, err
	}
	if err := unix.Sendto(fd, buf, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return answer, err
	}
	// The kernel has answered by the time that sendto returns.
	n, _, err := unix.Recvfrom(fd, buf[:cap(buf)], unix.MSG_DONTWAIT)
	if err != nil {
		return answer, err
	}
	_, err = binary.Decode(buf[:n], binary.NativeEndian, &answer)
	return answer, err
}

// heldBy fails for a process that is another user's, not dumpable, or gone.
func (s socket) heldBy(pid int) (bool, error) {
	dir := fmt.Sprintf("/proc/%d/fd/", pid)
	descriptors, err := entries(dir)
	if err != nil {
		return false, err
	}
	want := fmt.Sprintf("socket:[%d]", s.inode)
	var target [32]byte
	for _, fd := range descriptors {
		n, err := unix.Readlink(dir+fd, target[:])
		if err == unix.EACCES || err == unix.EPERM {
			return false, err
		}
		if err == nil && string(target[:n]) == want {
			return true, nil
		}
	}
	return false, nil
}
