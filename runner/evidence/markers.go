package evidence

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"viewport/runner/record"
)

const (
	markerStart     = "<viewport:"
	maxMarkerLength = 4 << 10
	// padding is what an agent's interface puts around a wrapped line.
	padding = " \t\u00a0│┃║▌"
)

// markerPattern lets white space fall anywhere in the syntax, since a narrow terminal wraps inside words.
var markerPattern = sync.OnceValue(func() *regexp.Regexp {
	loose := func(word string) string { return strings.Join(strings.Split(word, ""), `\s*`) }
	return regexp.MustCompile(`^` + loose(markerStart) + `\s*(` + loose("milestone") + `|` + loose("result") + `|` + loose("note") + `)` +
		`((?:[\w\s-]+=\s*(?:"[^"]*"|'[^']*'))+)\s*/?\s*>`)
})

var attributePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w\s-]+)=\s*("[^"]*"|'[^']*')`) })

func squeeze(text string) string { return string(appendWords(nil, []byte(text))) }

// readMarkers takes in the markers on a line, and reports whether one ended there.
func (s *Scan) readMarkers(line record.Line) (found bool) {
	if s.Open.Text == "" && bytes.IndexByte(line.Text, '<') < 0 {
		return false
	}
	text, carried := strings.Trim(string(line.Text), padding), s.Open
	if s.Open = (Signal{}); carried.Text != "" {
		text = carried.Text + " " + text
	}
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], '<')
		if next < 0 {
			return found
		}
		at += next
		rest, start := text[at:min(at+maxMarkerLength, len(text))], signalAt(line, "")
		if !mayBeMarker(rest) {
			continue
		}
		if at < len(carried.Text) {
			start = carried
		}
		if match := markerPattern().FindStringSubmatch(rest); match != nil {
			s.addMarker(squeeze(match[1]), match[2], start)
			at, found, s.Open = at+len(match[0])-1, true, Signal{}
		} else if len(rest) < maxMarkerLength && (s.Open.Text == "" || len(rest) > len(markerStart) && strings.HasPrefix(rest, markerStart)) {
			start.Text = rest
			s.Open = start
		}
	}
}

// mayBeMarker reports whether text begins as a marker does, as far as it goes.
func mayBeMarker(text string) bool {
	wanted := markerStart
	for i := 0; i < len(text) && wanted != ""; i++ {
		if text[i] == wanted[0] {
			wanted = wanted[1:]
		} else if text[i] != ' ' && text[i] != '\t' {
			return false
		}
	}
	return true
}

func (s *Scan) addMarker(kind, attributes string, signal Signal) {
	values := map[string]string{}
	for _, match := range attributePattern().FindAllStringSubmatch(attributes, -1) {
		values[squeeze(match[1])] = html.UnescapeString(strings.Join(strings.Fields(match[2][1:len(match[2])-1]), " "))
	}
	list := &s.Notes
	switch signal.Text = values["text"]; kind {
	case "milestone":
		list, signal.Text, signal.Name = &s.Milestones, values["name"], values["name"]
	case "result":
		list, signal.Text, signal.Status = &s.Results, squeeze(values["status"]), squeeze(values["status"])
	}
	// A repaint may wrap a marker elsewhere, so white space does not tell two apart.
	same := func(other Signal) bool { return sameWords(other.Text, signal.Text) }
	if kind == "result" { // the newest is the verdict
		*list = slices.DeleteFunc(*list, same)
	}
	if signal.Text != "" && !slices.ContainsFunc(*list, same) {
		*list = keepEnds(*list, signal)
	}
}

func sameWords(a, b string) bool {
	for {
		if a, b = strings.TrimLeft(a, " "), strings.TrimLeft(b, " "); a == "" || b == "" || a[0] != b[0] {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}
