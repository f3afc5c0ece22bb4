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

// Write puts the plugin of that name under dir, calling hook, and returns the plugin's own folder.
func Write(dir, name string, hook []string) (string, error) {
	own, err := fs.Glob(files, name+"/*")
	if err != nil || len(own) == 0 {
		return "", fmt.Errorf("there is no plugin for %q", name)
	}
	folder := filepath.Join(dir, name)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", fmt.Errorf("write the plugin: %w", err)
	}
	for _, path := range append(own, "package.json", "bridge.js") {
		data, err := files.ReadFile(path)
		if path == name+"/hook.json" {
			data, err = json.Marshal(hook)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, path), data, 0o600)
		}
		if err != nil {
			return "", fmt.Errorf("write the plugin: %w", err)
		}
	}
	return folder, nil
}
