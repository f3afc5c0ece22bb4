package handlers

import (
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/launcher"
	"viewport/views"
)

// presetRequest is a preset in JSON or from the form, which has SetEnv and RemoveEnv in place of Env.
type presetRequest struct {
	launcher.Recipe
	Arguments launcher.Arguments `json:"args" form:"args"`
	Env       map[string]*string `json:"env" form:"-"`
	SetEnv    string             `json:"-" form:"setEnv"`
	RemoveEnv []string           `json:"-" form:"removeEnv"`
}

func bindPreset(c *fiber.Ctx) (edit launcher.Edit, err error) {
	request, err := bind[presetRequest](c)
	if err != nil {
		return edit, err
	}
	edit = launcher.Edit{Recipe: request.Recipe, Env: request.Env}
	if fromPage(c) {
		// The form sends both the command and the arguments, but shows only one.
		if edit.Agent == "" {
			request.Arguments = launcher.Arguments{}
		} else {
			edit.Command = ""
		}
		if edit.Env, err = request.envOfForm(); err != nil {
			return edit, err
		}
	}
	edit.Args, err = request.Arguments.Split()
	return edit, err
}

func (r presetRequest) envOfForm() (map[string]*string, error) {
	env := map[string]*string{}
	for _, name := range r.RemoveEnv {
		env[name] = nil
	}
	for i, line := range strings.Split(r.SetEnv, "\n") {
		name, value, ok := strings.Cut(line, "=")
		if name = strings.TrimSpace(name); ok && len(strings.Fields(name)) == 1 {
			env[name] = new(strings.TrimSpace(value))
		} else if ok || name != "" {
			return nil, models.Invalid.Errorf("bad_env", "Line %d of the variables is not NAME=value.", i+1)
		}
	}
	return env, nil
}

// presetID reads an id from the path, where letters beyond ASCII are escaped.
func presetID(c *fiber.Ctx, parameter string) string {
	id, _ := url.PathUnescape(c.Params(parameter)) // no preset has the empty id
	return id
}

func (s *Server) listPresets(c *fiber.Ctx) error {
	presets, err := s.Launcher.Presets.List()
	if err != nil {
		return err
	}
	return c.JSON(struct {
		Presets []launcher.Preset `json:"presets"`
	}{presets})
}

func (s *Server) presetDialog(c *fiber.Ctx) (err error) {
	var preset launcher.Preset
	if id := presetID(c, "preset"); id != "" {
		if preset, err = s.Launcher.Presets.Get(id); err != nil {
			return err
		}
	}
	return render(c, views.PresetBox(preset, s.Launcher.Offer(s.ctx)))
}

func (s *Server) addPreset(c *fiber.Ctx) error {
	edit, err := bindPreset(c)
	if err != nil {
		return err
	}
	preset, err := s.Launcher.AddPreset(edit)
	if err != nil {
		return err
	}
	return respondAndClose(c, fiber.StatusCreated, preset)
}

func (s *Server) updatePreset(c *fiber.Ctx) error {
	edit, err := bindPreset(c)
	if err != nil {
		return err
	}
	edit.ID = presetID(c, "id")
	preset, err := s.Launcher.UpdatePreset(edit)
	if err != nil {
		return err
	}
	return respondAndClose(c, fiber.StatusOK, preset)
}

func (s *Server) deletePreset(c *fiber.Ctx) error {
	return acknowledge(c, fiber.StatusOK, s.Launcher.DeletePreset(presetID(c, "id")))
}

// startPreset reads no body, so that a phone can start what the desktop has set up and nothing else.
func (s *Server) startPreset(c *fiber.Ctx) error {
	run, err := s.Launcher.StartPreset(s.ctx, presetID(c, "id"), deviceOf(c))
	return started(c, run, err)
}
