// Package install adds Viewport to other programs' own files, and takes it out again.
//
// Nothing is written unless every file can be read and edited. Each is replaced in one step, through
// a link if it is one, and what it held before is kept beside it until Remove.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// BackupSuffix ends the name of a file's backup.
const BackupSuffix = ".before-viewport"

// Edit is Viewport's part of one file. Nil content stands for no file.
type Edit struct {
	Path string
	// Add also brings an earlier installation up to date. Remove leaves content with no part of Viewport's as it is.
	Add, Remove func(content []byte) ([]byte, error)
	// folder is set for a file in a folder of Viewport's own, which goes once it is empty.
	folder string
}

// Folder gives the edits for a folder that holds only these files.
func Folder(dir string, files map[string][]byte) (edits []Edit) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		edits = append(edits, Edit{
			Path: filepath.Join(dir, name), folder: dir,
			Add:    func([]byte) ([]byte, error) { return files[name], nil },
			Remove: func([]byte) ([]byte, error) { return nil, nil },
		})
	}
	return edits
}

// Script gives the edit for a JavaScript file in a folder of the user's. A file of that name that is not Viewport's is refused.
func Script(path, code string) Edit {
	const heading = "// Written by `viewport install`, and removed by `viewport uninstall`.\n"
	foreign := func(content []byte) bool { return content != nil && !bytes.HasPrefix(content, []byte(heading)) }
	return Edit{Path: path, Add: func(content []byte) ([]byte, error) {
		if foreign(content) {
			return nil, errors.New("it is not Viewport's; give it another name")
		}
		return []byte(heading + code + "\n"), nil
	}, Remove: func(content []byte) ([]byte, error) {
		if foreign(content) {
			return content, nil
		}
		return nil, nil
	}}
}

// file is an Edit, worked out for what is on disk.
type file struct {
	Edit
	now, with, without []byte
}

func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

func (f file) installed() bool { return !same(f.now, f.without) }

func load(edits []Edit, adding bool) ([]file, error) {
	files := make([]file, len(edits))
	for i, edit := range edits {
		f := file{Edit: edit}
		var err error
		if f.now, err = read(f.Path); err == nil {
			f.without, err = f.Remove(f.now)
		}
		if err == nil && adding {
			f.with, err = f.Add(f.now)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
		files[i] = f
	}
	return files, nil
}

// Check reports whether any of the edits is made, and whether all are as Add would make them.
func Check(edits []Edit) (installed, current bool, err error) {
	files, err := load(edits, false)
	if !slices.ContainsFunc(files, file.installed) {
		return false, false, err
	}
	files, err = load(edits, true)
	return true, err == nil && !slices.ContainsFunc(files, func(f file) bool { return !same(f.now, f.with) }), err
}

// Add makes the edits, and lists the files that it changed.
func Add(edits []Edit) (changed []string, err error) {
	files, err := load(edits, true)
	if err != nil {
		return nil, fmt.Errorf("nothing was changed, because of %w", err)
	}
	for _, f := range files {
		if same(f.now, f.with) {
			continue
		}
		if !f.installed() {
			if err := write(f.Path+BackupSuffix, f.now); err != nil {
				return changed, err
			}
		}
		if err := write(f.Path, f.with); err != nil {
			return changed, err
		}
		changed = append(changed, f.Path)
	}
	return changed, nil
}

// Remove takes the edits back, and lists the files that it changed. One that nobody else has edited gets its very bytes back.
func Remove(edits []Edit) (changed []string, err error) {
	files, err := load(edits, false)
	if err != nil {
		return nil, fmt.Errorf("nothing was changed, because of %w", err)
	}
	for _, f := range slices.Backward(files) {
		if !f.installed() {
			continue
		}
		if err := write(f.Path, f.restored()); err != nil {
			return changed, err
		}
		changed = append(changed, f.Path)
		if err := write(f.Path+BackupSuffix, nil); err != nil {
			return changed, err
		}
		for dir := filepath.Dir(f.Path); f.folder != "" && len(dir) >= len(f.folder); dir = filepath.Dir(dir) {
			_ = os.Remove(dir) // one that holds anything stays
		}
	}
	return changed, nil
}

// restored gives the backup, or no file if there is none, where adding to that and removing again comes to the same.
func (f file) restored() []byte {
	original, err := read(f.Path + BackupSuffix)
	var again []byte
	if err == nil {
		again, err = f.Add(original)
	}
	if err == nil {
		again, err = f.Remove(again)
	}
	if err == nil && same(again, f.without) {
		return original
	}
	return f.without
}

func read(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(path); err == nil {
			return nil, errors.New("it is a link to a file that does not exist")
		}
		return nil, nil
	}
	return content, err
}

func write(path string, content []byte) error {
	if content == nil {
		return os.RemoveAll(path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// This keeps the permissions of a file that exists.
	return renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
