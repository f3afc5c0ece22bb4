package views

import "github.com/a-h/templ"

// AppearanceRegion is the key of the Appearance among a Shell's regions.
const AppearanceRegion = "appearance"

// Appearance is the look that the user has chosen. It has no content of its own.
type Appearance struct {
	templ.Component
	Theme    string
	FontSize int // of the terminal
}

// appearance gives the attributes of a page's root element.
func appearance(shell Shell) templ.Attributes {
	chosen, ok := shell.Regions[AppearanceRegion].(Appearance)
	if !ok {
		return nil
	}
	return templ.Attributes{"data-theme": chosen.Theme, "data-font-size": chosen.FontSize}
}
