package workspace

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// objectID is git's SHA-1 name for an object.
type objectID [sha1.Size]byte

func (id objectID) String() string { return hex.EncodeToString(id[:]) }

func parseID(text string) (objectID, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != sha1.Size {
		return objectID{}, fmt.Errorf("%.80q is not an object id", text)
	}
	return objectID(raw), nil
}

func objectHeader(kind string, data []byte) []byte {
	return fmt.Appendf(nil, "%s %d\x00", kind, len(data))
}

func hashObject(kind string, data []byte) objectID {
	h := sha1.New()
	h.Write(objectHeader(kind, data))
	h.Write(data)
	return objectID(h.Sum(nil))
}

func objectPath(dir string, id objectID) string {
	name := id.String()
	return filepath.Join(dir, name[:2], name[2:])
}

// compressors are reused because each costs more to make than a small file does to compress.
var compressors sync.Pool

// writeObject stores a loose git object under dir.
func (v *vault) writeObject(dir, kind string, id objectID, data []byte) error {
	var packed bytes.Buffer
	z, ok := compressors.Get().(*zlib.Writer)
	if !ok {
		z, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed)
	}
	defer compressors.Put(z)
	z.Reset(&packed)
	_, _ = z.Write(objectHeader(kind, data)) // Close reports what these writes would
	_, _ = z.Write(data)
	if err := z.Close(); err != nil {
		return err
	}
	path := objectPath(dir, id)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return writeAtomically(v.path(tempDir), path, packed.Bytes())
}

// has does not count the empty file that a power cut can leave.
func (v *vault) has(id objectID) bool {
	return stampOfPath(objectPath(v.path(objectsDir), id)).size > 0
}

func (v *vault) put(data []byte) (objectID, error) {
	id := hashObject("blob", data)
	if v.has(id) {
		return id, nil
	}
	return id, v.writeObject(v.path(objectsDir), "blob", id, data)
}

// get returns a blob, after checking it against its id.
func (v *vault) get(id objectID) ([]byte, error) {
	packed, err := os.ReadFile(objectPath(v.path(objectsDir), id))
	if err != nil {
		return nil, fmt.Errorf("read stored content: %w", err)
	}
	var object []byte
	z, err := zlib.NewReader(bytes.NewReader(packed))
	if err == nil {
		object, err = io.ReadAll(z)
	}
	if err != nil || sha1.Sum(object) != id {
		return nil, fmt.Errorf("stored content %s is damaged", id)
	}
	return object[bytes.IndexByte(object, 0)+1:], nil
}

func (v *vault) blob(hexID string) ([]byte, error) {
	id, err := parseID(hexID)
	if err != nil {
		return nil, err
	}
	return v.get(id)
}

// Blob returns the content of one side of a change. The error wraps fs.ErrNotExist if it is not kept.
func (w *Workspace) Blob(_ context.Context, id string) ([]byte, error) {
	return w.vault.blob(id)
}
