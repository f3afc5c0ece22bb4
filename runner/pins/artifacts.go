package pins

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"viewport/models"
)

const (
	// MaxArtifactBytes is the size of the largest file that can be attached.
	MaxArtifactBytes = 100 << 20
	maxArtifacts     = 50
	maxNameBytes     = 200

	// An artifact is kept as artifacts/RUN/FILE. Until its row is stored it is artifacts/incoming/RUN.FILE.
	folder   = "artifacts"
	incoming = "incoming"
)

// Attach streams a file into a new artifact of a pin.
func (p *Pins) Attach(pinID int64, name string, content io.Reader) (*models.Artifact, error) {
	pin, err := pinWithRoom(p.db, pinID)
	if err != nil {
		return nil, err
	}
	file := rand.Text()
	artifact := &models.Artifact{PinID: pinID, Name: label(name), Path: path.Join(folder, pin.RunID, file)}
	received := p.path(folder, incoming, pin.RunID+"."+file)
	defer os.Remove(received)
	if err := receive(received, content, artifact); err != nil {
		return nil, err
	}
	// The file moves once its row is stored, and Recover finishes a move that a crash cut short.
	err = p.db.Tx(func(tx *models.DB) error {
		if _, err := pinWithRoom(tx, pinID); err != nil {
			return err
		}
		return tx.AddArtifact(artifact)
	})
	if err != nil {
		return nil, err
	}
	defer p.runner.Feed.Publish(Changed, pin.RunID)
	if err := p.keep(received, artifact); err != nil {
		return nil, errors.Join(err, p.db.DeleteArtifact(artifact.ID))
	}
	return artifact, nil
}

func pinWithRoom(db *models.DB, id int64) (*models.Pin, error) {
	pin, err := db.Pin(id)
	if err == nil && len(pin.Artifacts) >= maxArtifacts {
		err = models.Conflict.Errorf("too_many_artifacts", "A pin may have at most %d attachments. Remove one first.", maxArtifacts)
	}
	return pin, err
}

// label makes the name that a file came with fit to be shown, and to be saved under.
func label(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	name = strings.ToValidUTF8(name[max(len(name)-maxNameBytes, 0):], "") // the end has the extension
	if strings.Trim(name, ". ") == "" {
		return "file"
	}
	return name
}

// receive writes content to a new file, and notes its type, size and hash.
func receive(to string, content io.Reader, artifact *models.Artifact) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	source, hash := bufio.NewReaderSize(io.LimitReader(content, MaxArtifactBytes+1), 64<<10), sha256.New()
	start, err := source.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	artifact.Type = http.DetectContentType(start)
	if artifact.Type == "application/octet-stream" && !bytes.Contains(start, []byte{0}) {
		artifact.Type = "text/plain; charset=utf-8" // a terminal's log has control characters, and must still be redacted
	}
	if artifact.Size, err = io.Copy(io.MultiWriter(file, hash), source); err != nil {
		return err
	}
	if artifact.Size > MaxArtifactBytes {
		return models.TooLarge.Errorf("too_large", "An attachment may hold at most %d MB. Nothing of this one was kept.", MaxArtifactBytes>>20)
	}
	artifact.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return file.Sync()
}

func (p *Pins) keep(received string, artifact *models.Artifact) error {
	if err := os.MkdirAll(p.path(path.Dir(artifact.Path)), 0o700); err != nil {
		return err
	}
	return os.Rename(received, p.path(artifact.Path))
}

// Open opens an artifact's content.
func (p *Pins) Open(artifact *models.Artifact) (*os.File, error) {
	file, err := os.Open(p.path(artifact.Path))
	if errors.Is(err, fs.ErrNotExist) {
		err = models.NotFound.Errorf("not_found", "The file of artifact %d is missing from the data folder: %s.", artifact.ID, artifact.Path)
	}
	return file, err
}

// Detach deletes an artifact, and gives it as it was.
func (p *Pins) Detach(id int64) (*models.Artifact, error) {
	artifact, err := p.db.Artifact(id)
	if err != nil {
		return nil, err
	}
	pin, err := p.db.Pin(artifact.PinID)
	if err == nil {
		err = p.removeFiles(*artifact)
	}
	if err != nil {
		return nil, err
	}
	return artifact, p.change(pin.RunID, func(tx *models.DB) error { return tx.DeleteArtifact(id) })
}

// removeFiles comes before the rows are deleted, so that a crash leaves no file that nothing names.
func (p *Pins) removeFiles(artifacts ...models.Artifact) error {
	for _, artifact := range artifacts {
		if err := os.RemoveAll(p.path(artifact.Path)); err != nil {
			return err
		}
	}
	return nil
}

// Forget frees the artifacts of a run that is being deleted.
func (p *Pins) Forget(run *models.Run) error { return os.RemoveAll(p.path(folder, run.ID)) }

// Recover settles the uploads that an earlier server left: each is either kept with its row, or removed.
func (p *Pins) Recover() error {
	entries, err := os.ReadDir(p.path(folder, incoming))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		received := p.path(folder, incoming, entry.Name())
		artifact, err := p.db.ArtifactAt(path.Join(folder, strings.Replace(entry.Name(), ".", "/", 1)))
		if err == nil {
			err = p.keep(received, artifact)
		} else if models.NotFound.Is(err) {
			err = os.RemoveAll(received)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (p *Pins) path(names ...string) string { return p.runner.Config.Dir.Join(names...) }
