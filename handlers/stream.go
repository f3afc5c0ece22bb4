package handlers

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"viewport/runner"
)

const keepAliveEvery = 15 * time.Second

// stream sends a response of unknown length. Write must not use c, which is gone by then;
// its context ends when the client leaves or is revoked, or the server closes.
//
// It takes the connection over, because Fiber's own streams copy every byte twice and do not notice a client leave.
func (s *Server) stream(c *fiber.Ctx, write func(ctx context.Context, w io.Writer) error) error {
	conn, path, who := c.Context().Conn(), c.Path(), callerOf(c)
	c.Response().Header.SetContentLength(-1)
	c.Response().Header.SetConnectionClose()
	header := bytes.Clone(c.Response().Header.Header())
	c.Context().HijackSetNoResponse(true)
	c.Context().Hijack(func(net.Conn) {
		ctx, cancel := context.WithCancel(s.ctx)
		defer cancel()
		if who.phone != nil {
			defer context.AfterFunc(who.paired, cancel)()
		}
		context.AfterFunc(ctx, func() { conn.Close() })
		go func() {
			defer cancel()
			_, _ = io.Copy(io.Discard, conn) // returns when the client leaves
		}()
		_, err := conn.Write(header)
		if err == nil {
			err = runner.Recover(func() error { return write(ctx, &chunkedBody{conn: conn, left: cancel}) })
		}
		// Without its last chunk a failed response cannot be taken for a whole one.
		if err == nil {
			_, _ = conn.Write([]byte("0\r\n\r\n"))
		} else if ctx.Err() == nil {
			slog.Error("stream failed", "path", path, "error", err)
		}
	})
	return nil
}

// chunkedBody sends each write at once, as one HTTP chunk. Several goroutines may write.
type chunkedBody struct {
	mu   sync.Mutex
	conn net.Conn
	left func()
}

func (b *chunkedBody) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	parts := net.Buffers{fmt.Appendf(nil, "%x\r\n", len(p)), p, []byte("\r\n")}
	if _, err := parts.WriteTo(b.conn); err != nil {
		b.left()
		return 0, err
	}
	return len(p), nil
}

// streamEvents is stream for server-sent events. Each write must hold whole messages.
func (s *Server) streamEvents(c *fiber.Ctx, write func(ctx context.Context, w io.Writer) error) error {
	c.Set(fiber.HeaderContentType, "text/event-stream")
	return s.stream(c, func(ctx context.Context, w io.Writer) error {
		var keepAlive sync.WaitGroup
		defer keepAlive.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		keepAlive.Go(func() {
			for ctx.Err() == nil {
				_, _ = io.WriteString(w, ": keep-alive\n\n") // a failed write ends ctx
				select {
				case <-time.After(keepAliveEvery):
				case <-ctx.Done():
				}
			}
		})
		return write(ctx, w)
	})
}

// appendMessage appends one server-sent event. A carriage return would end a data line, so it goes as an HTML entity.
func appendMessage(to []byte, name string, data []byte) []byte {
	if name != "" {
		to = append(append(append(to, "event: "...), name...), '\n')
	}
	for line := range bytes.SplitSeq(bytes.ReplaceAll(data, []byte("\r"), []byte("&#13;")), []byte("\n")) {
		to = append(append(append(to, "data: "...), line...), '\n')
	}
	return append(to, '\n')
}
