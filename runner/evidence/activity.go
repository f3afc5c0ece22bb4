package evidence

import (
	"cmp"
	"slices"
	"time"

	"viewport/models"
	"viewport/runner/record"
)

const (
	// IdleAfter is the shortest silence that counts as an idle gap.
	IdleAfter = 30 * time.Second
	maxGaps   = 100
)

// Activity is what a run's events add up to, as far as they have been read.
type Activity struct {
	Through  int64 // the last event read
	Counts   Counts
	Bytes    int64
	Statuses []StatusChange
	IdleGaps []Signal // the longest, in order
	Heard    Signal   // the last output
}

// Counts counts events by type.
type Counts struct {
	Output int64 `json:"output"`
	Input  int64 `json:"input"`
	Status int64 `json:"status"`
	Resize int64 `json:"resize"`
	Hook   int64 `json:"hook"`
}

// StatusChange is a pause or a resumption.
type StatusChange struct {
	Event  int64
	At     time.Time
	Paused bool
}

// Add takes in the next event.
func (a *Activity) Add(e record.Event) {
	a.Through = e.ID
	switch e.Type {
	case record.Output, record.Stderr:
		a.Counts.Output++
		a.Bytes += int64(len(e.Data))
		a.endSilence(e)
	case record.Input:
		a.Counts.Input++
	case record.Resize:
		a.Counts.Resize++
	case record.Hook:
		a.Counts.Hook++
	case record.Status:
		a.Counts.Status++
		state := record.Decode[record.State](e)
		wasPaused := len(a.Statuses) > 0 && a.Statuses[len(a.Statuses)-1].Paused
		if paused := state.Status == models.Paused; state.Ended() {
			a.endSilence(e)
		} else if paused != wasPaused {
			a.Statuses = append(a.Statuses, StatusChange{e.ID, e.At, paused})
		}
	}
	if e.ID == 1 {
		a.Heard = Signal{EventID: e.ID, At: e.At}
	}
}

func (a *Activity) endSilence(e record.Event) {
	if silence := e.At.Sub(a.Heard.At); a.Heard.EventID > 0 && silence >= IdleAfter {
		gap := a.Heard
		gap.DurationMs, gap.Text = silence.Milliseconds(), "No output for "+silence.Round(time.Second).String()
		if a.IdleGaps = append(a.IdleGaps, gap); len(a.IdleGaps) > maxGaps {
			shortest := slices.MinFunc(a.IdleGaps, func(a, b Signal) int { return cmp.Compare(a.DurationMs, b.DurationMs) })
			a.IdleGaps = slices.DeleteFunc(a.IdleGaps, func(gap Signal) bool { return gap == shortest })
		}
	}
	a.Heard = Signal{EventID: e.ID, At: e.At}
}
