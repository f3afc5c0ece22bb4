package config

import (
	"encoding/json"
	"errors"
	"io/fs"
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
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
