package plugins

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed nvim
var neovim embed.FS

// Neovim gives the files of the Neovim plugin, by their paths under dir, set to call program.
func Neovim(dir, program string) map[string][]byte {
	own := map[string][]byte{path.Join(dir, "program"): []byte(program)}
	// Embedded files can always be read.
	_ = fs.WalkDir(neovim, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			own[path.Join(dir, strings.TrimPrefix(name, "nvim/"))], _ = neovim.ReadFile(name)
		}
		return nil
	})
	return own
}
