package config

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/joho/godotenv"
)

const maxEnvFileBytes = 256 << 10

// ReadEnvFile reads a file of NAME=value lines. No error holds any of its text.
func ReadEnvFile(path string) (map[string]string, error) {
	// A pipe could be read only once, and opening it would wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvFileBytes {
		return nil, fmt.Errorf("%s must be a regular file of at most %d kB", path, maxEnvFileBytes>>10)
	}
	data, err := io.ReadAll(file)
	if err == nil {
		data, err = decodeText(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// The library gives no line, so the fault is put after the longest start of the file that parses.
	lines := strings.SplitAfter(string(data), "\n")
	for good := len(lines); ; good-- {
		env, err := godotenv.Unmarshal(strings.Join(lines[:good], "") + "\n")
		if _, nameless := env[""]; err != nil || nameless {
			continue
		}
		if good < len(lines) {
			return nil, fmt.Errorf("%s: line %d is not NAME=value, or opens a quote that is never closed", path, good+1)
		}
		return env, nil
	}
}
