package config

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// Dir is the absolute path of the data folder.
type Dir string

// FindDir gives the data folder, which need not exist yet.
func FindDir() (Dir, error) {
	path, err := ExpandHome(cmp.Or(os.Getenv("VIEWPORT_DATA_DIR"), "~/.viewport"))
	if err != nil {
		return "", fmt.Errorf("find the data folder: %w; set VIEWPORT_DATA_DIR", err)
	}
	path, err = filepath.Abs(path)
	return Dir(path), err
}

// Join gives a path inside the folder.
func (d Dir) Join(names ...string) string {
	return filepath.Join(string(d), filepath.Join(names...))
}

// Run gives the folder that a run's holder uses while the run is active.
func (d Dir) Run(id string) string { return d.Join("runs", id) }

// HasRuns reports whether any run may still be active.
func (d Dir) HasRuns() bool {
	entries, _ := os.ReadDir(d.Run("")) // no folder, no runs
	return len(entries) > 0
}

// Create makes the folder, and makes it private.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("make the data folder: %w", err)
	}
	return os.Chmod(string(d), 0o700)
}

// Secret reads the random secret kept in the named file, making it on first use. Only the server calls it.
func (d Dir) Secret(name string) (string, error) {
	data, err := os.ReadFile(d.Join(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if secret := strings.TrimSpace(string(data)); secret != "" {
		return secret, nil
	}
	secret := rand.Text() + rand.Text()
	return secret, renameio.WriteFile(d.Join(name), []byte(secret+"\n"), 0o600, renameio.WithTempDir(string(d)))
}

// Key is the data folder's signing key. Cookies, run tokens and the hashes of secrets derive from it.
type Key string

// Sign gives the keyed hash of value. The purpose keeps one use's hashes from serving another.
func (k Key) Sign(purpose, value string) []byte {
	mac := hmac.New(sha256.New, []byte(k))
	mac.Write([]byte(purpose + "\x00" + value))
	return mac.Sum(nil)
}
