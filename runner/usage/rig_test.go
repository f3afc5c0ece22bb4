package usage

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"viewport/models"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/runner/record"
)

// rig is a database with no server. Its followers take a step when told, each time afresh as after a crash.
type rig struct {
	*Usage
	t    *testing.T
	home string
}

func newRig(t *testing.T) *rig {
	home := t.TempDir()
	db, err := models.Open(filepath.Join(home, "db"))
	must(t, err)
	u, err := Start(db, &feed.Feed{}, config.Dir(home))
	must(t, err)
	t.Cleanup(func() { u.Close(); db.Close() })
	return &rig{u, t, home}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

// second is a time in the minutes in which the samples were captured.
func second(n int) time.Time { return time.Date(2027, 1, 2, 10, 28, n, 0, time.UTC) }

type rigRun struct {
	*rig
	id     string
	events int64
}

func (r *rig) start(id, agent string, at time.Time) *rigRun {
	must(r.t, r.db.CreateRun(&models.Run{ID: id, Agent: models.Optional(agent), Workspace: "/w/" + id, EnvKeys: []string{}, StartedAt: at}))
	return &rigRun{rig: r, id: id}
}

func (r *rigRun) report(at time.Time, payload string) {
	r.events++
	must(r.t, r.db.AddHookReport(&models.HookReport{RunID: r.id, EventID: r.events, At: at, Payload: record.Compress([]byte(payload))}))
}

// answered reports a prompt and a stop, in a session whose transcript is at path.
func (r *rigRun) answered(at time.Time, path string) {
	for _, hook := range []string{"UserPromptSubmit", "Stop"} {
		r.report(at, fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","transcript_path":%q}`, hook, path))
	}
}

func (r *rigRun) step() {
	r.t.Helper()
	must(r.t, (&follower{Usage: r.Usage, runID: r.id}).step())
}

func (r *rigRun) end(at time.Time) Statement {
	r.t.Helper()
	must(r.t, r.db.UpdateRun(r.id, models.Run{EndedAt: &at}, "EndedAt"))
	r.step()
	return r.statement()
}

func (r *rigRun) ledger() *Ledger {
	run, err := r.db.Run(r.id)
	must(r.t, err)
	ledger, err := r.Ledger(run)
	must(r.t, err)
	return ledger
}

func (r *rigRun) statement() Statement {
	s, err := r.ledger().Run()
	must(r.t, err)
	return s
}

func (r *rigRun) calls(turn int) []models.Call {
	calls, err := r.db.Calls(r.id, turn, 0, 1000)
	must(r.t, err)
	return calls
}

// write appends to a file under the home, and gives its path.
func (r *rig) write(name, text string) string {
	path := filepath.Join(r.home, name)
	must(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	must(r.t, err)
	_, err = file.WriteString(text)
	must(r.t, cmp.Or(err, file.Close()))
	return path
}

func sample(t *testing.T, agent, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", agent, name+".jsonl"))
	must(t, err)
	return string(data)
}

// replay stores an agent's captured hooks, and gives the names under the home of the transcript and of a subagent's.
func (r *rigRun) replay(agent string) (main, subagent string) {
	for line := range strings.Lines(sample(r.t, agent, "hooks")) {
		var hook struct {
			Timestamp time.Time
			Main      string `json:"transcript_path"`
			Subagent  string `json:"agent_transcript_path"`
		}
		must(r.t, json.Unmarshal([]byte(line), &hook))
		main, subagent = cmp.Or(main, hook.Main), cmp.Or(subagent, hook.Subagent)
		r.report(cmp.Or(hook.Timestamp, second(1)), strings.ReplaceAll(line, `_path":"/home/dev/.`, `_path":"`+r.home+"/."))
	}
	return strings.TrimPrefix(main, "/home/dev"), strings.TrimPrefix(subagent, "/home/dev")
}

// reply is a line of Claude Code's transcript.
func reply(id string, at time.Time, output int) string {
	return fmt.Sprintf(`{"type":"assistant","sessionId":"s","timestamp":%q,"message":{"id":%q,"model":"m","usage":{"input_tokens":10,"output_tokens":%d}}}`+"\n",
		at.Format(time.RFC3339Nano), id, output)
}

// totals spells a statement's state, calls, input, output, cache reads and cache writes.
func totals(s Statement) string {
	if s.Total == nil {
		return string(s.State)
	}
	figures, _ := json.Marshal([]*int64{&s.Total.Calls, s.Total.Input, s.Total.Output, s.Total.CacheRead, s.Total.CacheWrite})
	return fmt.Sprintf("%s %s", s.State, figures)
}

func wantReason(t *testing.T, s Statement, part string) {
	t.Helper()
	if !strings.Contains(string(s.Reason), part) {
		t.Errorf("the reason is %q, without %q", s.Reason, part)
	}
}
