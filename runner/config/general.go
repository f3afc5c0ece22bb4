package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The range of the terminal's font size, in pixels.
const MinFontSize, MaxFontSize = 8, 32

// General holds the settings that belong to no one feature.
type General struct {
	Theme    string `json:"theme,omitempty" form:"theme"`
	FontSize int    `json:"terminalFontSize,omitempty" form:"terminalFontSize"`
	MaxRuns  int    `json:"maxRuns,omitempty" form:"maxRuns"`
}

// Themes lists the themes, the default first.
func Themes() []string { return []string{"system", "light", "dark"} }

// WithDefaults fills in what is not set.
func (g General) WithDefaults() General {
	return General{Theme: cmp.Or(strings.ToLower(g.Theme), Themes()[0]), FontSize: cmp.Or(g.FontSize, 12), MaxRuns: cmp.Or(g.MaxRuns, 100)}
}

// CheckGeneral reports a setting that is out of range.
func (g General) CheckGeneral() error {
	switch {
	case !slices.Contains(Themes(), g.Theme):
		return fmt.Errorf("theme must be one of %s, not %.40q", strings.Join(Themes(), ", "), g.Theme)
	case g.FontSize < MinFontSize || g.FontSize > MaxFontSize:
		return fmt.Errorf("terminalFontSize must be from %d to %d, not %d", MinFontSize, MaxFontSize, g.FontSize)
	case g.MaxRuns < 1:
		return fmt.Errorf("maxRuns must be at least 1, not %d", g.MaxRuns)
	}
	return nil
}

// General reads the general settings afresh.
func (d Dir) General() (General, error) {
	c, err := d.Saved()
	if err != nil {
		return General{}, err
	}
	general := c.WithDefaults()
	if err := general.CheckGeneral(); err != nil {
		return General{}, fmt.Errorf("%s: %w", d.Join("config.json"), err)
	}
	return general, nil
}
