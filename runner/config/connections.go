package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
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
