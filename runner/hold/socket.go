package hold

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

const (
	socketName    = "socket"
	maxSocketPath = 100
)

// withSocketPath calls use with a path to dir's socket that fits in a socket address.
func withSocketPath(dir string, use func(path string) error) error {
	if path := filepath.Join(dir, socketName); len(path) <= maxSocketPath {
		return use(path)
	}
	alias, release, err := shortAlias(dir)
	if err != nil {
		return err
	}
	defer release()
	return use(filepath.Join(alias, socketName))
}

// listen makes dir private, which is what keeps other users from the socket.
func listen(dir string) (socket *os.File, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, err
	}
	err = withSocketPath(dir, func(path string) error {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
		if err != nil {
			return err
		}
		listener.SetUnlinkOnClose(false)
		defer listener.Close()
		if err := os.Chmod(path, 0o600); err != nil {
			return err
		}
		socket, err = listener.File()
		return err
	})
	return socket, err
}

func dial(ctx context.Context, dir string) (conn net.Conn, err error) {
	err = withSocketPath(dir, func(path string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	return conn, err
}

// holderGone tells the errors which mean that no holder is there from all others.
func holderGone(err error) bool {
	for _, sign := range []error{
		io.EOF, io.ErrUnexpectedEOF, os.ErrNotExist,
		syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.EPIPE, syscall.ENOTSOCK, syscall.ENOTCONN,
	} {
		if errors.Is(err, sign) {
			return true
		}
	}
	return false
}
