package ptc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"viewport/models"
	"viewport/runner/record"
)

const (
	maxListed    = 1000
	maxEventText = 4 << 10
)

// started is the data of run-started.
type started struct {
	Prelude   prelude                              `json:"workflow_prelude"`
	Missions  map[string]struct{ Prelude prelude } `json:"missions"`
	Snapshots []json.RawMessage                    `json:"connector_snapshots"`
	Labels    struct{ Model string }               `json:"labels"`
}

type prelude struct {
	IDs   []string `json:"component_ids"`
	Needs [][]int  `json:"dependency_indices"`
}

// stopped is the data of run-stopped.
type stopped struct {
	Outcome, Reason string
	Usage           struct {
		Dropped map[string]float64 `json:"events_dropped"`
	}
}

type annotation struct {
	Type string `json:"annotation_type"`
	Data struct{ Kind string }
}

func (t *trace) facts() models.TraceFacts {
	facts := models.TraceFacts{RunID: models.Optional(t.runID), Components: []models.Component{}, Turns: []models.TraceTurn{}, Limits: []string{}}
	for i, e := range t.events {
		switch e.kind {
		case "run-started":
			start := lenient[started](e.data)
			facts.ModelLabel, facts.Components = brief(start.Labels.Model), start.Prelude.appendTo(facts.Components, "")
			for _, name := range slices.Sorted(maps.Keys(start.Missions)) {
				facts.Components = start.Missions[name].Prelude.appendTo(facts.Components, name)
			}
		case "workflow-annotation":
			if note := lenient[annotation](e.data); note.Type == "agent-action" {
				facts.Turns = append(facts.Turns, models.TraceTurn{Number: len(facts.Turns) + 1, Kind: string(brief(note.Data.Kind)), EventID: int64(i + 1)})
			}
		case "limit-exceeded":
			limit := lenient[struct{ Reason, Limit string }](e.data)
			if text := string(brief(strings.TrimSpace(limit.Reason + " " + limit.Limit))); len(facts.Limits) < 20 && !slices.Contains(facts.Limits, text) {
				facts.Limits = append(facts.Limits, text)
			}
		case "run-stopped":
			stop := lenient[stopped](e.data)
			facts.Outcome, facts.Reason = brief(stop.Outcome), brief(stop.Reason)
		}
	}
	return facts
}

func (p prelude) appendTo(components []models.Component, mission string) []models.Component {
	for i, id := range p.IDs[:min(len(p.IDs), maxListed-len(components))] {
		component := models.Component{ID: string(brief(id)), Mission: brief(mission), Needs: []string{}}
		for j := range i { // a component comes after those that it needs
			if i < len(p.Needs) && slices.Contains(p.Needs[i], j) {
				component.Needs = append(component.Needs, string(brief(p.IDs[j])))
			}
		}
		components = append(components, component)
	}
	return components
}

// brief cuts a name that should never have been long.
func brief(text string) models.Optional { return models.Optional(fmt.Sprintf("%.128s", text)) }

// recording gives each event as a line of output, so that a trace is read, searched and pinned as any run is.
func (t *trace) recording() []record.Event {
	events := make([]record.Event, len(t.events))
	for i, e := range t.events {
		line := bytes.NewBufferString(e.kind + " ")
		_ = json.Compact(line, e.data) // it has been parsed
		if line.Len() > maxEventText {
			line.Truncate(maxEventText)
			line.WriteString("…")
		}
		text := bytes.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return unicode.ReplacementChar
			}
			return r
		}, line.Bytes())
		events[i] = record.Event{ID: int64(i + 1), At: e.at, Type: record.Output, Data: append(text, "\r\n"...)}
	}
	return events
}
