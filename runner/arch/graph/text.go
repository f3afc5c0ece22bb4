package graph

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// wrap breaks text after spaces and slashes into lines of at most so many columns. What does not fit ends in an ellipsis.
func wrap(text string, columns, maxLines int) (lines []string) {
	for text != "" {
		if runewidth.StringWidth(text) <= columns || len(lines) == maxLines-1 {
			return append(lines, runewidth.Truncate(text, columns, "…"))
		}
		line := runewidth.Truncate(text, columns, "")
		if at := strings.LastIndexAny(line, " /"); at > 0 && !strings.HasPrefix(text[len(line):], " ") {
			line = line[:at+1]
		}
		lines, text = append(lines, strings.TrimSpace(line)), strings.TrimSpace(text[len(line):])
	}
	return lines
}

// widthOf estimates in pixels, generously, since the reader's font is not known.
func widthOf(fontSize float64, lines ...string) (width float64) {
	for _, line := range lines {
		ems := 0.0
		for _, r := range line {
			switch {
			case strings.ContainsRune("MWmw@%&", r):
				ems += 1
			case strings.ContainsRune(" iljtfr.,/'", r):
				ems += 0.4
			case r >= 'A' && r <= 'Z':
				ems += 0.76
			default:
				ems += 0.64 * float64(runewidth.RuneWidth(r))
			}
		}
		width = max(width, ems*fontSize)
	}
	return width
}
