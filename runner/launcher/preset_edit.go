package launcher

import (
	"slices"

	"viewport/models"
)

// Edit is a whole recipe, and changes to its variables: a nil value removes one, and any that is not named is kept.
type Edit struct {
	Recipe
	Env map[string]*string
}

func (e Edit) applyTo(env map[string]string) (stored, error) {
	preset := stored{Recipe: e.Recipe, Env: env}
	if env == nil {
		preset.Env = map[string]string{}
	}
	for name, value := range e.Env {
		if delete(preset.Env, name); value != nil {
			preset.Env[name] = *value
		}
	}
	if err := preset.tidy(); err != nil {
		return preset, models.Invalid.Errorf("bad_preset", "The preset was not saved: %v.", err)
	}
	return preset, nil
}

// AddPreset stores a new preset.
func (l *Launcher) AddPreset(edit Edit) (Preset, error) {
	preset, err := edit.applyTo(nil)
	if err != nil {
		return Preset{}, err
	}
	return preset.shown(), l.changePresets(func(presets []stored) ([]stored, error) {
		if indexOf(presets, preset.ID) >= 0 {
			return nil, models.Conflict.Errorf("preset_exists", "There is a preset %q already. Choose another name.", preset.ID)
		}
		return append(presets, preset), nil
	})
}

// UpdatePreset changes the preset with the edit's id. A built-in one is replaced by the user's own.
func (l *Launcher) UpdatePreset(edit Edit) (updated Preset, err error) {
	err = l.changePresets(func(presets []stored) (_ []stored, err error) {
		at := indexOf(presets, edit.ID)
		if at < 0 && indexOf(builtInPresets(), edit.ID) < 0 {
			return nil, errNoPreset(edit.ID)
		}
		if at < 0 {
			at, presets = len(presets), append(presets, stored{})
		}
		presets[at], err = edit.applyTo(presets[at].Env)
		updated = presets[at].shown()
		return presets, err
	})
	return updated, err
}

// DeletePreset removes one of the user's own presets.
func (l *Launcher) DeletePreset(id string) error {
	return l.changePresets(func(presets []stored) ([]stored, error) {
		if at := indexOf(presets, id); at >= 0 {
			return slices.Delete(presets, at, at+1), nil
		}
		if indexOf(builtInPresets(), id) >= 0 {
			return nil, models.Conflict.Errorf("built_in", "The preset %q is built in. It can be replaced, but not deleted.", id)
		}
		return nil, errNoPreset(id)
	})
}

func (l *Launcher) changePresets(edit func([]stored) ([]stored, error)) error {
	defer l.Runner.Feed.Publish(PresetsChanged, "")
	return l.Presets.change(edit)
}
