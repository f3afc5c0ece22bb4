package evidence

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"
	"strings"
)

const (
	// ManifestName is the one file of a bundle that its manifest does not list.
	ManifestName     = "manifest.json"
	maxManifestBytes = 64 << 20
)

// Manifest lists the files of a bundle.
type Manifest struct {
	Format    int       `json:"format"`
	RunID     string    `json:"runId"`
	Redaction Redaction `json:"redaction"`
	Omitted   []string  `json:"omitted"` // what could not be included, and why
	Files     []File    `json:"files"`
}

// File is a file of a bundle, as it was written there.
type File struct {
	Path       string `json:"path"`
	Size       int64  `json:"size"`
	SHA256     string `json:"sha256"`
	Redactions int    `json:"redactions"`
}

// Redaction says what was masked in an export.
type Redaction struct {
	Applied bool   `json:"applied"`
	Count   int    `json:"count"`
	Note    string `json:"note"`
}

// NewRedaction words what was masked.
func NewRedaction(applied bool, count int) Redaction {
	if !applied {
		return Redaction{Note: "Not redacted: this may hold secrets."}
	}
	return Redaction{true, count, fmt.Sprintf("Secrets redacted: %d. Binary artifacts and binary changes in patches are not scanned.", count)}
}

// Digest measures what is written to it.
type Digest struct {
	hash hash.Hash
	size int64
}

// NewDigest makes an empty Digest.
func NewDigest() *Digest { return &Digest{hash: sha256.New()} }

func (d *Digest) Write(data []byte) (int, error) {
	d.size += int64(len(data))
	return d.hash.Write(data)
}

// File describes what was written.
func (d *Digest) File(path string) File {
	return File{Path: path, Size: d.size, SHA256: hex.EncodeToString(d.hash.Sum(nil))}
}

// Difference is a file that is not as its bundle's manifest says.
type Difference struct {
	Kind string // changed, added, removed or doubled
	Path string
}

// Verdict is what checking a bundle found.
type Verdict struct {
	Manifest
	ManifestSHA256 string
	Differences    []Difference
}

// Verify checks a bundle against its manifest. It extracts nothing.
func Verify(path string) (*Verdict, error) {
	archive, err := zip.OpenReader(path)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	defer archive.Close()
	verdict, err := readManifest(archive.File)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be checked: %w", path, err)
	}
	listed, seen := map[string]File{}, map[string]bool{}
	for _, file := range verdict.Files {
		listed[file.Path] = file
	}
	for _, entry := range archive.File {
		file, isListed := listed[entry.Name]
		switch {
		case strings.HasSuffix(entry.Name, "/") && entry.UncompressedSize64 == 0: // a folder, as zip tools add
		case seen[entry.Name]:
			verdict.Differences = append(verdict.Differences, Difference{"doubled", entry.Name})
		case entry.Name == ManifestName:
		case !isListed:
			verdict.Differences = append(verdict.Differences, Difference{"added", entry.Name})
		case !matches(entry, file):
			verdict.Differences = append(verdict.Differences, Difference{"changed", entry.Name})
		}
		seen[entry.Name] = true
	}
	for _, file := range verdict.Files {
		if !seen[file.Path] {
			verdict.Differences = append(verdict.Differences, Difference{"removed", file.Path})
		}
	}
	return verdict, nil
}

func readManifest(entries []*zip.File) (*Verdict, error) {
	at := slices.IndexFunc(entries, func(entry *zip.File) bool { return entry.Name == ManifestName })
	if at < 0 {
		return nil, errors.New("it has no " + ManifestName)
	}
	content, err := entries[at].Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	verdict, digest := &Verdict{}, NewDigest()
	data, err := io.ReadAll(io.TeeReader(io.LimitReader(content, maxManifestBytes), digest))
	if err == nil {
		err = json.Unmarshal(data, &verdict.Manifest)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", ManifestName, err)
	}
	if verdict.Format != 1 {
		return nil, fmt.Errorf("%s has format %d, and this Viewport knows format 1", ManifestName, verdict.Format)
	}
	verdict.ManifestSHA256 = digest.File(ManifestName).SHA256
	return verdict, nil
}

func matches(entry *zip.File, listed File) bool {
	content, err := entry.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	digest := NewDigest()
	_, err = io.Copy(digest, io.LimitReader(content, listed.Size+1))
	found := digest.File(entry.Name)
	return err == nil && entry.Mode().IsRegular() && found.Size == listed.Size && found.SHA256 == listed.SHA256
}
