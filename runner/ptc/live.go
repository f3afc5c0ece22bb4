package ptc

import (
	"bytes"
	"crypto/hmac"
	"encoding/hex"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/feed"
)

const (
	maxFrame          = 70_000
	maxLive, maxEnded = 64, 12
	maxActivity       = 40
	// A run reports three times a second, so one that has been quiet for this long has probably died.
	silence = 5 * time.Second
)

// Frame is a run's newest report, of which any figure may be unknown. It encodes as it was sent, with first_seen_at and last_seen_at.
type Frame struct {
	RunID       string `json:"run_id"`
	Label       string
	Seq         int64
	Phase       string
	Reason      string   `json:"outcome_reason"`
	Limit       string   `json:"outcome_limit"`
	ElapsedMS   *float64 `json:"elapsed_ms"`
	RemainingMS *float64 `json:"remaining_ms"`
	Limits      map[string]*float64
	Usage       struct {
		Calls       map[string]map[string]float64 `json:"capability_calls"` // by environment and name
		Evaluations *float64                      `json:"subordinate_evaluations"`
		Memory      *float64                      `json:"evaluation_memory_bytes"`
		History     *float64                      `json:"evaluation_history_bytes"`
		Spend       struct {
			State         string
			Input, Output *float64
			Cost          json.RawMessage `json:"total_cost"`
		} `json:"llm_spend"`
	}
	Heap struct {
		Observed *float64 `json:"observed_words"`
		Ceiling  *float64 `json:"ceiling_words"`
	}
	Parallel struct{ Held, Capacity *float64 }
	Activity []Activity

	firstSeen, lastSeen time.Time
	encoded             []byte
}

// Activity is something that a run started or ended, T milliseconds in.
type Activity struct {
	T                  float64
	Kind, Name, Status string
	DurationMS         *float64 `json:"duration_ms"`
}

// JSON gives the frame on one line.
func (f *Frame) JSON() []byte { return f.encoded }

// MarshalJSON implements json.Marshaler.
func (f *Frame) MarshalJSON() ([]byte, error) { return f.encoded, nil }

// Ended reports whether this was the run's last report.
func (f *Frame) Ended() bool { return f.Phase != "running" }

// Silent reports whether the run stopped reporting without having ended.
func (f *Frame) Silent() bool { return !f.Ended() && time.Since(f.lastSeen) > silence }

// Cost is the dollars that the run says it has spent, or nil.
func (f *Frame) Cost() *float64 { return costOf(f.Usage.Spend.Cost) }

// Live holds the newest report of each run, in memory.
type Live struct {
	feed   *feed.Feed
	mu     sync.Mutex
	frames []*Frame // the run first seen last comes first; a frame never changes
}

// Report takes a frame. One that is older than the run's newest is dropped.
func (l *Live) Report(runID string, body []byte) error {
	if len(body) > maxFrame {
		return models.TooLarge.Errorf("too_large", "A live report may have at most %d bytes.", maxFrame)
	}
	var sent map[string]json.RawMessage
	if json.Unmarshal(bytes.ToValidUTF8(body, nil), &sent) != nil || sent == nil {
		return models.Invalid.Errorf("bad_frame", "A live report must be a JSON object.")
	}
	frame := new(lenient[Frame](body))
	switch {
	case !usableID().MatchString(runID):
		return models.Invalid.Errorf("bad_frame", "A run id has up to 128 letters, digits, dots, dashes and underscores.")
	case frame.RunID != "" && frame.RunID != runID:
		return models.Invalid.Errorf("bad_frame", "The report's run_id is not the one in its address.")
	case !slices.Contains([]string{"running", "ok", "error"}, frame.Phase):
		return models.Invalid.Errorf("bad_frame", "The report's phase must be running, ok or error.")
	}
	frame.RunID, frame.Activity = runID, frame.Activity[:min(len(frame.Activity), maxActivity)]
	frame.firstSeen, frame.lastSeen = models.Now(), models.Now()

	defer l.feed.Publish(Reported, runID)
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.IndexFunc(l.frames, func(old *Frame) bool { return old.RunID == runID })
	if at < 0 {
		at, l.frames = 0, slices.Insert(l.frames, 0, frame)
	} else if old := l.frames[at]; frame.Seq < old.Seq || old.Ended() && !frame.Ended() {
		return nil
	}
	frame.firstSeen, l.frames[at] = l.frames[at].firstSeen, frame
	// Text, times and JSON that was just parsed always encode.
	sent["run_id"], _ = json.Marshal(runID)
	sent["first_seen_at"], _ = json.Marshal(frame.firstSeen)
	sent["last_seen_at"], _ = json.Marshal(frame.lastSeen)
	frame.encoded, _ = json.Marshal(sent)
	l.trimLocked()
	return nil
}

// trimLocked drops the runs that have been quiet the longest: ended ones past their own limit, and any past the whole.
func (l *Live) trimLocked() {
	crowd := slices.DeleteFunc(slices.Clone(l.frames), func(f *Frame) bool { return !f.Ended() })
	if len(crowd) <= maxEnded {
		if crowd = l.frames; len(crowd) <= maxLive {
			return
		}
	}
	quietest := slices.MinFunc(crowd, func(a, b *Frame) int { return a.lastSeen.Compare(b.lastSeen) })
	l.frames = slices.DeleteFunc(l.frames, func(f *Frame) bool { return f == quietest })
}

// Runs gives each run's newest report, newest run first.
func (l *Live) Runs() []*Frame {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append([]*Frame{}, l.frames...)
}

// launchToken is what the runs that Viewport launches report with, so that the user's own token goes to none.
func launchToken(runs *runner.Runner) string {
	return hex.EncodeToString(runs.Key.Sign("ptc", "report"))
}

// MayReport reports whether a token is one of those that authorise live reports, and nothing else.
func MayReport(runs *runner.Runner, token string) bool {
	return token != "" && (hmac.Equal([]byte(token), []byte(runs.Config.ReportToken)) || hmac.Equal([]byte(token), []byte(launchToken(runs))))
}
