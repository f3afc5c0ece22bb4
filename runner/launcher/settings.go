package launcher

import (
	"cmp"

	"viewport/models"
	"viewport/runner/config"
	"viewport/runner/feed"
)

// GeneralChanged is published when Viewport has edited the general settings.
const GeneralChanged feed.Kind = "general"

// General reads the general settings from config.json.
func (l *Launcher) General() (config.General, error) {
	general, err := l.Runner.Config.Dir.General()
	if err != nil {
		return general, models.Conflict.Errorf("bad_config", "%v. Mend the file by hand; until then Viewport leaves it alone.", err)
	}
	return general, nil
}

// ChangeGeneral stores those of the general settings that are set in change.
func (l *Launcher) ChangeGeneral(change config.General) (config.General, error) {
	if _, err := l.General(); err != nil {
		return change, err
	}
	if err := change.WithDefaults().CheckGeneral(); err != nil {
		return change, models.Invalid.Errorf("bad_settings", "Nothing was saved: %v.", err)
	}
	err := l.Runner.Config.Dir.Change(func(c *config.Config) error {
		c.Theme, c.FontSize, c.MaxRuns = cmp.Or(change.Theme, c.Theme), cmp.Or(change.FontSize, c.FontSize), cmp.Or(change.MaxRuns, c.MaxRuns)
		return nil
	})
	if err != nil {
		return change, models.Conflict.Errorf("not_saved", "config.json could not be written: %v.", err)
	}
	l.Runner.Feed.Publish(GeneralChanged, "")
	return l.General()
}
