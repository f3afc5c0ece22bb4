package handlers

import (
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"time"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
)

// uploadSilence is how long an upload may stall. One that keeps moving may take any time.
const uploadSilence = time.Minute

func (s *Server) attach(c *fiber.Ctx) error {
	id, err := idOf(c, "pin")
	if err != nil {
		return err
	}
	file, err := filePart(c)
	if err != nil {
		return err
	}
	artifact, err := s.Pins.Attach(id, file.FileName(), upload{file, c.Context().Conn()})
	if err != nil {
		return err
	}
	return respondInPin(s, c, id, fiber.StatusCreated, artifact)
}

// filePart reads a multipart body as far as its field "file".
func filePart(c *fiber.Ctx) (*multipart.Part, error) {
	body, boundary := c.Context().RequestBodyStream(), string(c.Request().Header.MultipartFormBoundary())
	if body != nil && boundary != "" {
		parts := multipart.NewReader(body, boundary)
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			if part.FormName() == "file" {
				return part, nil
			}
		}
	}
	return nil, models.Invalid.Errorf("bad_body", `The body must be multipart/form-data with a field named "file", as from curl -F file=@PATH.`)
}

// upload is a file that is coming over a connection.
type upload struct {
	file io.Reader
	conn net.Conn
}

func (u upload) Read(p []byte) (int, error) {
	_ = u.conn.SetReadDeadline(time.Now().Add(uploadSilence)) // if this fails, so does the read
	n, err := u.file.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = models.Invalid.Errorf("bad_body", "The upload broke off (%v), and nothing of it was kept.", err)
	}
	return n, err
}

// showArtifact lets a browser show a picture, and only save anything else.
func (s *Server) showArtifact(c *fiber.Ctx) error {
	id, err := idOf(c, "artifact")
	if err != nil {
		return err
	}
	artifact, err := s.Runner.DB.Artifact(id)
	if err != nil {
		return err
	}
	file, err := s.Pins.Open(artifact)
	if err != nil {
		return err
	}
	if offerFile(c, artifact.Name, artifact.Type); !artifact.Image() {
		c.Set(fiber.HeaderContentType, fiber.MIMEOctetStream)
		c.Set(fiber.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": artifact.Name}))
	}
	c.Set(fiber.HeaderContentSecurityPolicy, "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	return c.SendStream(file, int(artifact.Size))
}

func (s *Server) detach(c *fiber.Ctx) error {
	id, err := idOf(c, "artifact")
	if err != nil {
		return err
	}
	artifact, err := s.Pins.Detach(id)
	if err != nil || !fromPage(c) {
		return acknowledge(c, fiber.StatusOK, err)
	}
	return s.showPin(c, artifact.PinID)
}
