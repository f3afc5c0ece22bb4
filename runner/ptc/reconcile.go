package ptc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"viewport/models"
)

const (
	modelCapability = "llm-request"
	maxInstalls     = 128
)

// call is the data of an event that starts or stops a capability or an evaluation.
type call struct {
	route
	ID         string          `json:"capability_id"`
	Evaluation string          `json:"evaluation_id"`
	Name       string          `json:"name"`
	Status     string          `json:"status"`
	Kind       string          `json:"kind"`
	Reason     string          `json:"reason"`
	DurationMS json.RawMessage `json:"duration_ms"`
	Usage      json.RawMessage `json:"usage"`
}

// route is what the two ends of a model call must agree on.
type route struct {
	install
	Environment string `json:"environment"`
	Mission     string `json:"mission_name"`
}

type openCall struct {
	route
	index int
}

// ledger pairs the starts and stops of a trace under PtcRunner's terminal reconciliation.
type ledger struct {
	calls       []models.ModelCall
	uses        []*models.ToolUse
	unavailable string // the first reason why the calls cannot be added up

	attested map[install]string
	called   map[install]bool
	seen     map[[2]string]bool // by type of event and capability id
	open     map[string]openCall
	running  map[string]*models.ToolUse
}

// reconcile lists a trace's calls. A model call belongs to the turn that is announced next, and a tool call to the turn under way.
func reconcile(t *trace, turns []models.TraceTurn) *ledger {
	l := &ledger{
		unavailable: t.problem, called: map[install]bool{}, seen: map[[2]string]bool{},
		open: map[string]openCall{}, running: map[string]*models.ToolUse{},
	}
	turn, announced := 0, 0
	for i, e := range t.events {
		id := int64(i + 1)
		if announced < len(turns) && turns[announced].EventID == id {
			announced++
			turn = announced
		}
		switch e.kind {
		case "run-started":
			l.attested = attestedModels(lenient[started](e.data).Snapshots)
		case "capability-started", "capability-stopped":
			c := lenient[call](e.data)
			again := l.noteID(e.kind, c.ID)
			switch {
			case c.Name != modelCapability:
				l.noteCapability(e, c, id, turn)
			case e.kind == "capability-started":
				turn = min(announced+1, len(turns))
				l.startModel(e, c, turn, again)
			default:
				l.stopModel(c)
			}
		case "evaluation-started", "evaluation-stopped":
			if c := lenient[call](e.data); c.Environment == "mission" {
				c.ID, c.Name = c.Evaluation, "evaluation"
				l.noteTool(e, c, id, turn)
			}
		case "events-dropped":
			l.noteDropped(lenient[struct{ Counts map[string]float64 }](e.data).Counts)
		case "run-stopped":
			l.noteDropped(lenient[stopped](e.data).Usage.Dropped)
		}
	}
	if len(l.called) > maxInstalls {
		l.refuse("The run called more than %d model installs.", maxInstalls)
	}
	return l
}

func (l *ledger) refuse(format string, args ...any) {
	if l.unavailable == "" {
		l.unavailable = fmt.Sprintf(format, args...)
	}
}

func (l *ledger) noteID(kind, id string) (again bool) {
	key := [2]string{kind, id}
	if again = l.seen[key]; again && id != "" {
		l.refuse("The capability id %.64q was %s twice.", id, strings.TrimPrefix(kind, "capability-"))
	}
	l.seen[key] = true
	return again
}

func (l *ledger) noteDropped(counts map[string]float64) {
	for _, kind := range []string{"capability-started", "capability-stopped", "$overflow"} {
		if counts[kind] > 0 {
			l.refuse("PtcRunner dropped events (%v of type %s), so calls may be missing.", counts[kind], kind)
		}
	}
}

func (l *ledger) startModel(e event, c call, turn int, again bool) {
	if c.ID == "" || !c.valid() {
		l.refuse("A model call has no capability id, alias or installation revision that can be used.")
	}
	key := c.ID
	if again {
		key = fmt.Sprint(c.ID, " at ", e.sequence)
	}
	l.called[c.install], l.open[c.ID] = true, openCall{c.route, len(l.calls)}
	l.calls = append(l.calls, models.ModelCall{
		Key: key, Turn: turn, Model: models.Optional(l.attested[c.install]), Alias: brief(c.Alias), State: models.ModelStarted, At: e.at,
		CacheInInput: true,
	})
}

func (l *ledger) stopModel(c call) {
	start, ok := l.open[c.ID]
	if !ok || start.route != c.route {
		l.refuse("The model call %.64q stopped with no matching start.", c.ID)
		return
	}
	delete(l.open, c.ID)
	ended := &l.calls[start.index]
	ended.State, ended.DurationMS = models.ModelFailed, wholeNumber(c.DurationMS)
	if c.Status == "ok" {
		ended.State, ended.Figures = models.ModelDone, figuresOf(c.Usage)
	}
}

func (l *ledger) noteCapability(e event, c call, eventID int64, turn int) {
	if _, ok := l.open[c.ID]; ok {
		l.refuse("The model call %.64q was stopped as another capability.", c.ID)
	}
	if internal := strings.HasPrefix(c.Name, "kernel-") || c.Name == "workflow-annotate"; !internal {
		l.noteTool(e, c, eventID, turn)
	}
}

func (l *ledger) noteTool(e event, c call, eventID int64, turn int) {
	if strings.HasSuffix(e.kind, "-started") {
		l.running[c.ID] = &models.ToolUse{
			Turn: turn, EventID: eventID, Key: c.ID, Name: c.Name, Subject: strings.TrimSpace(c.Environment + " " + c.Mission),
			Outcome: models.CallUnreported, At: e.at,
		}
		l.uses = append(l.uses, l.running[c.ID])
		return
	}
	use := l.running[c.ID]
	if use == nil {
		return
	}
	delete(l.running, c.ID)
	use.Outcome, use.DurationMS = models.CallFailed, wholeNumber(c.DurationMS)
	if c.Status == "ok" || c.Status == "continued" || c.Status == "returned" {
		use.Outcome = models.CallDone
	}
	use.Subject += " · " + cmp.Or(c.Reason, c.Kind, c.Status)
}
