package handlers

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/evidence"
	"viewport/runner/record"
)

// runEvents streams every event as JSON, and ends with the run.
func (s *Server) runEvents(c *fiber.Ctx) error {
	after, err := number("Last-Event-ID", c.Get("Last-Event-ID", c.Query("after")), 0)
	if err != nil {
		return err
	}
	reader, _, err := s.Runner.Events(c.Params("run"), after)
	if err != nil {
		return err
	}
	return s.streamEvents(c, func(ctx context.Context, w io.Writer) error {
		var messages []byte
		for {
			events, err := reader.Next(ctx)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			messages = messages[:0]
			for _, e := range events {
				messages = append(e.AppendJSON(fmt.Appendf(messages, "id: %d\ndata: ", e.ID)), '\n')
			}
			if _, err := w.Write(messages); err != nil {
				return err
			}
		}
	})
}

// runTerminal streams events in binary form, for `viewport run` and `viewport attach`.
func (s *Server) runTerminal(c *fiber.Ctx) error {
	viewer := runner.Viewer(c.Query("as", string(runner.Pipe)))
	if !slices.Contains([]runner.Viewer{runner.Terminal, runner.Display, runner.Pipe}, viewer) {
		return models.Invalid.Errorf("bad_viewer", "The parameter as must be terminal, display or pipe, not %q.", viewer)
	}
	after, err := number("after", c.Query("after"), runner.FromScreen)
	if err != nil {
		return err
	}
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return err
	}
	c.Set(fiber.HeaderContentType, fiber.MIMEOctetStream)
	return s.stream(c, func(ctx context.Context, w io.Writer) error {
		var encoded []byte
		return s.Runner.Watch(ctx, run.ID, viewer, after, func(events []record.Event) error {
			encoded = encoded[:0]
			for _, e := range events {
				encoded = append(e.AppendHeader(encoded), e.Data...)
			}
			_, err := w.Write(encoded)
			return err
		})
	})
}

func (s *Server) runTranscript(c *fiber.Ctx) error {
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return err
	}
	offerFile(c, "viewport-"+run.ID+".txt", fiber.MIMETextPlainCharsetUTF8)
	return s.streamFile(c, func(ctx context.Context, w io.Writer) error {
		return s.Reports.WriteTranscript(ctx, w, run)
	})
}

func (s *Server) runRecording(c *fiber.Ctx) error {
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return err
	}
	reader, last, err := s.Runner.Events(run.ID, 0)
	if err != nil {
		return err
	}
	switch format := c.Query("format", "raw"); format {
	case "raw":
		offerFile(c, "viewport-"+run.ID+".raw", fiber.MIMEOctetStream)
		return s.streamFile(c, func(ctx context.Context, w io.Writer) error { return evidence.WriteRaw(w, reader.Through(ctx, last)) })
	case "cast":
		offerFile(c, "viewport-"+run.ID+".cast", "application/x-asciicast")
		return s.streamFile(c, func(ctx context.Context, w io.Writer) error {
			return evidence.WriteCast(w, run, reader.Through(ctx, last))
		})
	default:
		return models.Invalid.Errorf("bad_format", "The format must be raw or cast, not %q.", format)
	}
}

// streamFile is stream for a document, which is sent in large pieces.
func (s *Server) streamFile(c *fiber.Ctx, write func(ctx context.Context, w io.Writer) error) error {
	return s.stream(c, func(ctx context.Context, w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 64<<10)
		if err := write(ctx, buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
}
