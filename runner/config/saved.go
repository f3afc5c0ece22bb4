package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// Saved reads config.json alone, afresh, so whatever calls it follows an edit with no restart.
func (d Dir) Saved() (*Config, error) {
	c := &Config{Dir: d}
	if err := ReadJSON(d.Join("config.json"), c); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return c, nil
}

// Change edits config.json. A file that does not parse is never overwritten.
func (d Dir) Change(edit func(*Config) error) error {
	lock := flock.New(d.Join("config.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	c, err := d.Saved()
	if err == nil {
		err = edit(c)
	}
	if err != nil {
		return err
	}
	return WriteJSON(d.Join("config.json"), c)
}

// WriteJSON replaces a hand-editable file in one step. If it is a link, as into a dotfiles repository, the link stays.
func WriteJSON(path string, value any) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // people read it, and commands have && in them
	if err := encoder.Encode(value); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, data.Bytes(), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

// CreateJSON writes a hand-editable file unless it exists, and reports whether it did.
func CreateJSON(path string, value any) (bool, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return true, WriteJSON(path, value)
}
