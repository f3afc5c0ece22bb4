package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Connections names what is connected from outside.
type Connections struct {
	// Workspaces are watched for DiffViewer's sidecars, as those of past runs are.
	Workspaces []string `json:"workspaces,omitempty"`
}

// Folder gives the real path of a folder that exists.
func Folder(path string) (string, error) {
	if path == "" {
		return "", errors.New("no folder is named")
	}
	path, err := ExpandHome(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", path)
	}
	return filepath.EvalSymlinks(path)
}

// AddWorkspaces adds folders to Workspaces in config.json: all, or none.
func (d Dir) AddWorkspaces(paths ...string) error {
	if len(paths) == 0 {
		return nil
	}
	if err := d.Create(); err != nil {
		return err
	}
	return d.Change(func(c *Config) error {
		for _, path := range paths {
			folder, err := Folder(path)
			if err != nil {
				return err
			}
			if !slices.Contains(c.Workspaces, folder) {
				c.Workspaces = append(c.Workspaces, folder)
			}
		}
		return nil
	})
}
