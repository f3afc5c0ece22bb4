package usage

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"viewport/models"
	"viewport/runner/agent"
)

const (
	// writingTime is how long an agent that is at work may take to finish a line, or to write down a call.
	writingTime = 2 * time.Second
	maxGaps     = 10
)

// gaps gives the reasons why calls may be missing.
func (f *follower) gaps() ([]string, error) {
	progress := &f.account.Progress
	last, err := f.db.LastModelCall(f.runID)
	if err != nil && !models.NotFound.Is(err) {
		return nil, err
	}
	if _, reports := f.adapter.(agent.Accountant); !reports && last == nil {
		return []string{f.adapter.Name() + " does not tell Viewport of its model calls."}, nil
	}
	lacking := !progress.AnsweredAt.IsZero() && (last == nil || f.precedes(last.At, progress.AnsweredAt))
	lacking = lacking && (f.overdue(progress.ReportedAt) || progress.Lacking)
	progress.Lacking = lacking

	var gaps []string
	for _, t := range f.transcripts {
		if fault := f.faultOf(t, lacking); fault != "" {
			gaps = append(gaps, fmt.Sprintf("The transcript %s %s.", t.Path, fault))
		}
	}
	if len(gaps) > maxGaps {
		gaps = append(gaps[:maxGaps], fmt.Sprintf("So it is with %d more.", len(gaps)-maxGaps))
	}
	unfound := slices.DeleteFunc(progress.Subagents, func(id string) bool {
		return slices.ContainsFunc(f.transcripts, func(t *transcript) bool { return t.Subagent == id })
	})
	if progress.Subagents = unfound; len(unfound) > 0 && f.overdue(progress.ReportedAt) {
		gaps = append(gaps, "No transcript was found for "+counted(int64(len(unfound)), "subagent")+".")
	}
	switch {
	case !lacking || len(gaps) > 0:
	case f.transcriber != nil && len(f.transcripts) == 0:
		gaps = append(gaps, "The agent named no transcript, which is where its model calls are recorded.")
	default:
		gaps = append(gaps, "The agent acted on its last prompt, but recorded no model call for it in a form that Viewport knows.")
	}
	return slices.Concat(gaps, progress.Incidents), nil
}

// precedes compares the time of a call with Viewport's own. A call dated before the run is by another clock.
func (f *follower) precedes(call, at time.Time) bool {
	return call.Before(at.Truncate(time.Millisecond)) && !call.Before(f.run.StartedAt.Truncate(time.Millisecond))
}

func (f *follower) overdue(since time.Time) bool {
	return !f.run.Active() || time.Since(since) > writingTime
}

// faultOf says what is wrong with a transcript. An agent may name a file that it never needs, so that is no fault by itself.
func (f *follower) faultOf(t *transcript, lacking bool) string {
	switch {
	case t.missing && (lacking || t.Position > 0 || t.Subagent != "" && f.overdue(f.account.Progress.ReportedAt)):
		return "is missing"
	case t.missing:
		return ""
	case t.problem != nil:
		cause := t.problem
		if inPath, ok := errors.AsType[*fs.PathError](cause); ok {
			cause = inPath.Err
		}
		return "could not be read to its end: " + cause.Error()
	case t.Position > 0 && !t.Known && (lacking || t.Damaged > 0 || f.overdue(t.seen.ModTime())):
		return "is in a format that Viewport does not know"
	case t.Damaged > 0:
		return "has " + counted(int64(t.Damaged), "line") + " that could not be read"
	case t.ragged && f.overdue(t.seen.ModTime()):
		return "ends in the middle of a line"
	case t.Replaced:
		return "was cut short or rewritten while it was being read"
	}
	return ""
}

func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
