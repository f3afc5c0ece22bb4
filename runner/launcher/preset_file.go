package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"viewport/models"
	"viewport/runner/config"
)

const maxPresets = 1000

// PresetFile is presets.json. Each method reads it afresh, and none overwrites a file that it cannot read.
type PresetFile struct {
	Path string
	lock string
}

type presetList struct {
	Presets []stored `json:"presets"`
}

// FindPresets gives the file that VIEWPORT_PRESETS_FILE names, or else the one in the data folder.
func FindPresets(dir config.Dir) (PresetFile, error) {
	path, err := config.ExpandHome(cmp.Or(os.Getenv("VIEWPORT_PRESETS_FILE"), dir.Join("presets.json")))
	if err == nil {
		path, err = filepath.Abs(path)
	}
	return PresetFile{Path: path, lock: dir.Join("presets.lock")}, err
}

func (f PresetFile) read() ([]stored, error) {
	var file presetList
	err := config.ReadJSON(f.Path, &file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		if err = checkPresets(file.Presets); err != nil {
			err = fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	if err != nil {
		return nil, models.Conflict.Errorf("bad_presets_file", "%v. Mend the file by hand; until then Viewport leaves it alone.", err)
	}
	return file.Presets, nil
}

func checkPresets(presets []stored) error {
	if len(presets) > maxPresets {
		return fmt.Errorf("it has more than %d presets", maxPresets)
	}
	seen := map[string]bool{}
	for i := range presets {
		preset := &presets[i]
		err := preset.tidy()
		if err == nil && seen[preset.ID] {
			err = errors.New("an earlier one has the same id")
		}
		if err != nil {
			return fmt.Errorf("preset %d (%.60q): %w", i+1, preset.ID, err)
		}
		seen[preset.ID] = true
	}
	return nil
}

// all gives the file's presets, and then the built-in ones that it does not replace.
func (f PresetFile) all() ([]stored, error) {
	presets, err := f.read()
	if err != nil {
		return nil, err
	}
	return append(presets, slices.DeleteFunc(builtInPresets(), func(preset stored) bool { return indexOf(presets, preset.ID) >= 0 })...), nil
}

func indexOf(presets []stored, id string) int {
	return slices.IndexFunc(presets, func(preset stored) bool { return preset.ID == id })
}

func errNoPreset(id string) error {
	return models.NotFound.Errorf("not_found", "There is no preset %.100q.", id)
}

func (f PresetFile) find(id string) (stored, error) {
	presets, err := f.all()
	if at := indexOf(presets, id); at >= 0 {
		return presets[at], nil
	}
	return stored{}, cmp.Or(err, errNoPreset(id))
}

// List gives all presets, the user's own first.
func (f PresetFile) List() (list []Preset, err error) {
	presets, err := f.all()
	for _, preset := range presets {
		list = append(list, preset.shown())
	}
	return list, err
}

// Get gives one preset.
func (f PresetFile) Get(id string) (Preset, error) {
	preset, err := f.find(id)
	return preset.shown(), err
}

// Init writes a file with no presets, unless there is one. It reports whether it did.
func (f PresetFile) Init() (bool, error) {
	return config.CreateJSON(f.Path, presetList{Presets: []stored{}})
}

func (f PresetFile) change(edit func([]stored) ([]stored, error)) error {
	lock := flock.New(f.lock)
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	presets, err := f.read()
	if err == nil {
		presets, err = edit(presets)
	}
	if err != nil {
		return err
	}
	if len(presets) > maxPresets {
		return models.TooLarge.Errorf("too_large", "There can be at most %d presets. Delete some first.", maxPresets)
	}
	if err := config.WriteJSON(f.Path, presetList{Presets: presets}); err != nil {
		return models.Conflict.Errorf("not_saved", "%s could not be written: %v.", f.Path, err)
	}
	return nil
}
