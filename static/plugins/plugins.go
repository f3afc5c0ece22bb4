// Package plugins holds the plugins that Viewport loads into agents.
//
// A plugin forwards its agent's events to the command in its hook.json and applies the answers. It holds no rules.
package plugins

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed package.json bridge.js pi opencode
var files embed.FS

// Files gives the plugin of that name, set to call hook, by path.
func Files(name string, hook []string) map[string][]byte {
	// Embedded files can always be read, and words encoded.
	paths, _ := fs.Glob(files, name+"/*")
	own := map[string][]byte{}
	for _, path := range append(paths, "package.json", "bridge.js") {
		own[path], _ = files.ReadFile(path)
	}
	own[name+"/hook.json"], _ = json.Marshal(hook)
	return own
}

// Write puts the plugin of that name under dir, calling hook, and returns the plugin's own folder.
func Write(dir, name string, hook []string) (string, error) {
	folder := filepath.Join(dir, name)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", fmt.Errorf("write the plugin: %w", err)
	}
	for path, data := range Files(name, hook) {
		if err := os.WriteFile(filepath.Join(dir, path), data, 0o600); err != nil {
			return "", fmt.Errorf("write the plugin: %w", err)
		}
	}
	return folder, nil
}
