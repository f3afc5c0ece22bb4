package views

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"viewport/models"
	"viewport/runner/ptc"
)

const (
	maxTraceTurns  = 200
	maxPrivateText = 100_000
)

// ProjectCard is a PtcRunner project with its newest traces.
type ProjectCard struct {
	*ptc.Project
	Traces Traces
}

// Traces is a stretch of a project's traces.
type Traces struct {
	Project string
	Runs    []models.Run
	Older   int // the cursor of the next stretch, or 0
}

// LiveCard is a run that has reported.
type LiveCard struct {
	*ptc.Frame
	Traced bool // its trace is a run
}

// projectID names an element of a project, whose path would not do in a selector.
func projectID(path, part string) string {
	return fmt.Sprintf("project-%x-%s", crc32.ChecksumIEEE([]byte(path)), part)
}

func (c LiveCard) state() runState {
	switch {
	case c.Silent():
		return runState{icon: "warn", label: "Stopped reporting", tone: "bad"}
	case c.Phase == "error":
		return runState{icon: "x", label: "Failed", tone: "bad"}
	case c.Ended():
		return runState{icon: "check", label: "Succeeded"}
	}
	return runState{icon: "work", label: "Running"}
}

// gauge is how much of a limit a run has used.
type gauge struct {
	name        string
	used, limit *float64
	format      func(*float64) string
}

// gauges lists the limits whose use the run reported.
func (c LiveCard) gauges() []gauge {
	calls := func(environment string) *float64 {
		byName, known := c.Usage.Calls[environment]
		if !known {
			return nil
		}
		sum := 0.0
		for _, n := range byName {
			sum += n
		}
		return &sum
	}
	return slices.DeleteFunc([]gauge{
		{"Time", c.ElapsedMS, c.Limits["run_duration_ms"], reportedTime},
		{"Workflow calls", calls("workflow"), c.Limits["workflow_capability_calls"], reportedNumber},
		{"Mission calls", calls("mission"), c.Limits["mission_capability_calls"], reportedNumber},
		{"Evaluations", c.Usage.Evaluations, c.Limits["subordinate_evaluations"], reportedNumber},
		{"Memory, bytes", c.Usage.Memory, c.Limits["evaluation_memory_bytes"], reportedNumber},
		{"History, bytes", c.Usage.History, c.Limits["evaluation_history_bytes"], reportedNumber},
		{"Heap, words", c.Heap.Observed, c.Heap.Ceiling, reportedNumber},
		{"Parallel tasks", c.Parallel.Held, c.Parallel.Capacity, reportedNumber},
	}, func(g gauge) bool { return g.used == nil })
}

func (c LiveCard) limitNames() []string {
	names := slices.Sorted(maps.Keys(c.Limits))
	return names[:min(len(names), 64)]
}

// spend gives the run's own running count, which is not the reconciled account of its trace.
func (c LiveCard) spend() string {
	spend := c.Usage.Spend
	if spend.Input == nil || spend.Output == nil {
		return ""
	}
	cost := "no cost known"
	if dollars := c.Cost(); dollars != nil {
		cost = fmt.Sprintf("$%.4f", *dollars)
	}
	if spend.State != "available" {
		cost += " (" + clip(spend.State, 40) + ")"
	}
	return fmt.Sprintf("By its own count: %s tokens in, %s out, %s", reportedNumber(spend.Input), reportedNumber(spend.Output), cost)
}

func reportedNumber(value *float64) string {
	if value == nil {
		return "unknown"
	}
	return strconv.FormatFloat(*value, 'g', 15, 64)
}

func reportedTime(milliseconds *float64) string {
	return span(time.Duration(*milliseconds) * time.Millisecond)
}

func inspectionURL(runID string, collection ptc.Collection, cursor models.Optional) string {
	return "/api/runs/" + runID + "/inspection?" + url.Values{"collection": {string(collection)}, "cursor": {string(cursor)}}.Encode()
}

func ptcJSON(value json.RawMessage) string {
	var text bytes.Buffer
	// Indenting may multiply the size by the depth, so deep JSON stays as it is.
	deepest := bytes.Count(value, []byte("[")) + bytes.Count(value, []byte("{"))
	if deepest*len(value) > 1<<25 || json.Indent(&text, value, "", "  ") != nil {
		return string(value)
	}
	return text.String()
}

func exampleExpression(runID string, trace *models.Trace) string {
	return fmt.Sprintf("(analysis/open %q)", cmp.Or(string(trace.Facts.RunID), runID))
}
