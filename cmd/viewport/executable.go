package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/google/renameio/v2"

	"viewport/runner/config"
)

// lastingExecutable gives a path at which holders and hooks will still find this program after it has exited.
// What `go run` builds is deleted, so it is copied into the data folder.
func lastingExecutable() (string, error) {
	path, err := os.Executable()
	if err != nil || !strings.Contains(path, "/go-build") {
		return path, err
	}
	dir, err := config.FindDir()
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(path)
	if err = errors.Join(err, dir.Create()); err == nil {
		err = renameio.WriteFile(dir.Join("viewport"), program, 0o700, renameio.WithTempDir(string(dir)))
	}
	if err != nil {
		return "", fmt.Errorf("keep a copy of the program: %w", err)
	}
	return dir.Join("viewport"), nil
}
