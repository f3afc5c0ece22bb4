package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/agent"
	"viewport/runner/config"
	"viewport/runner/feed"
)

// PresetsChanged is published when Viewport has edited the presets.
const PresetsChanged feed.Kind = "presets"

const maxPresetName = 100

// Recipe is the part of a preset that may be shown. It gives either Agent, or Command for a shell.
type Recipe struct {
	ID       string   `json:"id" form:"id"`
	Name     string   `json:"name" form:"name"`
	Agent    string   `json:"agent,omitempty" form:"agent"`
	Command  string   `json:"command,omitempty" form:"command"`
	Cwd      string   `json:"cwd,omitempty" form:"cwd"` // empty is the folder of the latest run
	Args     []string `json:"args,omitempty" form:"-"`
	Prompt   string   `json:"prompt,omitempty" form:"prompt"`
	Review   bool     `json:"review,omitempty" form:"review"`
	Worktree bool     `json:"worktree,omitempty" form:"worktree"`
}

// Preset is a launch with a name, as it is shown.
type Preset struct {
	Recipe
	EnvKeys []string `json:"envKeys"`
	BuiltIn bool     `json:"builtIn"`
}

// stored is a preset as its file has it.
type stored struct {
	Recipe
	Env     map[string]string `json:"env,omitempty"`
	builtIn bool
}

func (s stored) shown() Preset {
	return Preset{Recipe: s.Recipe, EnvKeys: append([]string{}, slices.Sorted(maps.Keys(s.Env))...), BuiltIn: s.builtIn}
}

func builtInPresets() (presets []stored) {
	for _, adapter := range agent.Programs() {
		id := adapter.ID()
		presets = append(presets,
			stored{Recipe: Recipe{ID: id, Name: adapter.Name(), Agent: id}, builtIn: true},
			stored{Recipe: Recipe{ID: id + "-review", Name: adapter.Name() + " in review mode", Agent: id, Review: true}, builtIn: true})
	}
	return presets
}

// tidy fills in what follows from the rest, and reports what is wrong.
func (s *stored) tidy() error {
	s.Name, s.Agent, s.Cwd = strings.TrimSpace(s.Name), strings.ToLower(strings.TrimSpace(s.Agent)), strings.TrimSpace(s.Cwd)
	s.Command, s.Prompt = strings.TrimSpace(s.Command), strings.TrimSpace(strings.ReplaceAll(s.Prompt, "\r\n", "\n"))
	s.ID = cmp.Or(strings.TrimSpace(s.ID), strings.Join(strings.FieldsFunc(strings.ToLower(s.Name), partsWords), "-"))
	s.Name = cmp.Or(s.Name, s.ID)
	_, known := agent.Program(s.Agent)
	cwd, _ := config.ExpandHome(s.Cwd) // with no home it is refused below
	switch {
	case strings.Trim(s.ID, ".") == "":
		return errors.New("it needs a name with a letter or a digit in it")
	case strings.ContainsFunc(s.ID, func(r rune) bool { return partsWords(r) && !strings.ContainsRune("-_.", r) }):
		return errors.New("its id may hold only letters, digits, dots, - and _")
	case max(len(s.ID), len(s.Name)) > maxPresetName:
		return fmt.Errorf("its id and its name may have at most %d bytes", maxPresetName)
	case (s.Agent == "") == (s.Command == ""):
		return errors.New("it needs either an agent or a command")
	case s.Agent != "" && !known:
		return fmt.Errorf("its agent %.40q is not one of %s", s.Agent, agentIDs())
	case s.Command != "" && len(s.Args) > 0:
		return errors.New("args go with an agent; write those of a command in the command")
	case s.Cwd != "" && !filepath.IsAbs(cwd):
		return fmt.Errorf("its folder (cwd) %.200q must start with / or ~/", s.Cwd)
	}
	if runner.CheckEnv(s.Env) != nil {
		return errors.New("a variable's name may not be empty or hold = or NUL, nor its value NUL")
	}
	return nil
}

func partsWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// StartPreset starts a preset just as it is.
func (l *Launcher) StartPreset(ctx context.Context, id string, by models.Device) (*models.Run, error) {
	preset, err := l.Presets.find(id)
	if err != nil {
		return nil, err
	}
	launch := runner.Launch{
		Preset: preset.ID, Name: preset.Name, Command: preset.Command, Args: preset.Args, Cwd: cmp.Or(preset.Cwd, l.latestFolder()),
		Env: preset.Env, Prompt: preset.Prompt, Review: preset.Review, Worktree: preset.Worktree,
	}
	if preset.Agent == "" {
		return l.Start(ctx, launch, by)
	}
	return l.StartAgent(ctx, preset.Agent, launch, by)
}
