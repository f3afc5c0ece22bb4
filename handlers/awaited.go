package handlers

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/gofiber/fiber/v2"
)

const leaveCheck = 25 * time.Millisecond

// awaited gives a handler a UserContext that ends when the client gives up on its request, which Fiber's own never does.
func (s *Server) awaited(handle fiber.Handler) fiber.Handler {
	return func(c *fiber.Ctx) error {
		ctx, cancel := context.WithCancel(s.ctx)
		defer cancel()
		go cancelOnLeave(ctx, cancel, c.Context().Conn().(syscall.Conn))
		c.SetUserContext(ctx)
		err := handle(c)
		if c.SetUserContext(context.Background()); err != nil && ctx.Err() != nil {
			return fiber.ErrServiceUnavailable
		}
		return err
	}
}

func cancelOnLeave(ctx context.Context, cancel func(), conn syscall.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(leaveCheck):
			if hasLeft(conn) {
				cancel()
			}
		}
	}
}

// hasLeft peeks, since what the client may have sent belongs to its next request. Go's sockets never block.
func hasLeft(conn syscall.Conn) (left bool) {
	raw, err := conn.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			n, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
			left = n == 0 && err == nil || errors.Is(err, syscall.ECONNRESET)
		})
	}
	return left || err != nil
}
