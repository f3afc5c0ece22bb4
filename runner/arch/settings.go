package arch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

const (
	settingsFile     = ".diffviewer.json"
	maxSettingsBytes = 64 << 10
	maxPatterns      = 200
	maxPatternBytes  = 200
)

// LoadLayers gives the rules of the workspace at root. With an error, which names the file, they are the built-in ones.
func LoadLayers(root string, decode func(data []byte, value any) error) (Layers, error) {
	layers := Layers{builtIn: builtInRules()}
	var settings struct {
		Layers map[string][]string `json:"layers"`
	}
	data, err := readSettings(root)
	if errors.Is(err, fs.ErrNotExist) {
		return layers, nil
	}
	if err == nil {
		err = decode(data, &settings)
	}
	if err == nil {
		layers.own, err = parseRules(settings.Layers)
	}
	if err != nil {
		return layers, fmt.Errorf("%s cannot be used: %.300s", settingsFile, err.Error())
	}
	return layers, nil
}

// readSettings follows no link out of root, and does not wait on a FIFO.
func readSettings(root string) ([]byte, error) {
	folder, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	file, err := folder.OpenFile(settingsFile, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return ReadRegular(file, maxSettingsBytes)
}

// ReadRegular reads a whole file, unless it is no regular file or is larger than the limit.
func ReadRegular(file *os.File, limit int64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("it is larger than %d KB", limit>>10)
	}
	return io.ReadAll(io.LimitReader(file, limit))
}

// parseRules puts longer runs of segments first, so that "web/api" can be an exception to "web".
func parseRules(layers map[string][]string) (rules []rule, err error) {
	for _, name := range slices.Sorted(maps.Keys(layers)) {
		layer := strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(Names(), layer) {
			return nil, fmt.Errorf("%q is no layer; use %s", name, strings.Join(Names(), ", "))
		}
		for _, pattern := range layers[name] {
			// "./web/", "web/**" and "**/web" all mean "web".
			segments := strings.Split(fold(strings.TrimSpace(pattern)), "/")
			text := strings.Join(slices.DeleteFunc(segments, func(s string) bool { return s == "" || s == "." }), "/")
			text = strings.TrimSuffix(strings.TrimPrefix(text, "**/"), "/**")
			if _, err := path.Match(text, ""); err != nil || text == "" || len(text) > maxPatternBytes || strings.Contains(text, "**") {
				return nil, fmt.Errorf("%q is no pattern; write one such as \"web\", \"web/api\" or \"*.tf\"", pattern)
			}
			rules = append(rules, rule{layer, strings.Split(text, "/")})
		}
	}
	if len(rules) > maxPatterns {
		return nil, fmt.Errorf("it has more than %d patterns", maxPatterns)
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return len(b.segments) - len(a.segments) })
	return rules, nil
}
