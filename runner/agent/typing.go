package agent

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// Keystroke is one write to the agent's terminal.
type Keystroke struct {
	Data []byte
	// Pause is the wait after it.
	Pause time.Duration
}

const (
	keyEnter  = "\r"
	keyEscape = "\x1b"
	keyUp     = "\x1b[A"
	keyDown   = "\x1b[B"
	keyCtrlC  = "\x03"

	zeroWidthSpace = "\u200b"

	// Agents take an Enter that follows a paste too closely as part of it.
	submitPause = 200 * time.Millisecond
)

// typeable returns text with nothing in it that an input box would act on.
func typeable(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			return unicode.ReplacementChar
		}
		return r
	}, text))
	if text == "" {
		return ""
	}
	if text[0] == '/' && !strings.ContainsAny(text, " \n\t") {
		return text // after a space, Enter would pick the command's first subcommand
	}
	if text[0] == '!' {
		text = " " + text // or it would run as a shell command
	}
	return text + " " // closes an @ completion, and keeps a backslash from escaping Enter
}

func paste(text string, pause time.Duration) Keystroke {
	return Keystroke{[]byte("\x1b[200~" + text + "\x1b[201~"), pause}
}

func (defaults) Type(text string) []Keystroke {
	if text = typeable(text); text == "" {
		return nil
	}
	return []Keystroke{paste(text, submitPause), {Data: []byte(keyEnter)}}
}

// SamePrompt reports whether a Prompt event confirms a text given to Type.
// White space and the escaping of @ change on the way.
func SamePrompt(typed, reported string) bool {
	return slices.Equal(strings.Fields(escapeMentions(typeable(typed))), strings.Fields(escapeMentions(strings.TrimPrefix(reported, zeroWidthSpace))))
}

func escapeMentions(text string) string {
	return strings.NewReplacer(`\@`, `\@`, "@", `\@`).Replace(text)
}
