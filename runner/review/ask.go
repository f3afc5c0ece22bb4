package review

import (
	"slices"
	"time"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/feed"
)

// ApprovalsChanged says that one of a run's approvals appeared, changed or was settled. Its id is the run's.
const ApprovalsChanged feed.Kind = "approval"

// ask is a pending approval, with the report that made it.
type ask struct {
	*models.Approval
	event agent.Event // empty for a dialog that only the screen shows
	shown bool        // its dialog has been seen, or came while no server ran
}

// askState is what a run's agent waits for.
type askState struct {
	pending []*ask
	// announced are the permission requests whose dialogs, to be answered by key, have yet to be seen.
	announced []announcement
	// allowed has the effects of the calls that a person allowed in review mode, and that have not ended.
	allowed []string
	dialog  dialogWatch
	resent  bool // the replies that an earlier server left unsent have been sent
}

type announcement struct {
	report
	allowed bool // a person has just allowed this very call
}

func (t *tracker) loadAsks() error {
	approvals, err := t.db.PendingApprovals(t.runID, 0, -1)
	if err != nil {
		return err
	}
	for _, approval := range approvals {
		a := &ask{Approval: &approval, shown: true}
		if a.EventID != 0 {
			stored, err := t.db.HookReports(t.runID, a.EventID-1, 1)
			if err != nil {
				return err
			}
			a.event = t.parse(stored[0]).Event
		}
		t.asks.pending = append(t.asks.pending, a)
	}
	t.watch.again()
	return nil
}

// askOnReport opens and closes approvals for a report. It reports whether the hook is to wait for a person.
func (t *tracker) askOnReport(r report) (held bool) {
	defer t.noteAsking()
	switch {
	case t.run.Review && reviewed(r.Event):
		t.hold(r, models.ViaReview)
		return true
	case r.Kind == agent.Verdict:
		t.onVerdict(r)
		return true
	case waitsBesideDialog(t.adapter, r.Event, t.run.Headless()) && t.takeAllowed(*r.Tool):
		t.allowAgain(r)
		return true
	case waitsBesideDialog(t.adapter, r.Event, t.run.Headless()):
		t.hold(r, models.ViaHook)
		return true
	case r.Kind == agent.Permission:
		t.asks.announced = append(t.asks.announced, announcement{r, t.takeAllowed(*r.Tool)})
		t.watch.again()
	case r.Kind == agent.ToolResult:
		t.toolRan(r)
	case r.Kind == agent.Stop || r.Kind == agent.SubagentStop:
		t.workEnded(r.SubagentID, false)
	case r.Kind == agent.Interrupt || r.Kind == agent.SessionEnd:
		t.workEnded(r.SubagentID, true)
	}
	return false
}

// hold makes the approval for a report whose hook waits.
func (t *tracker) hold(r report, via models.Via) {
	if waits, known := t.runner.HookWaits(t.runID, r.id); waits || !known {
		t.addAsk(r, via, nil)
		t.watch.again()
	}
}

func (t *tracker) addAsk(r report, via models.Via, dialog *agent.Dialog) {
	a := &ask{event: r.Event, shown: t.missed(r.at), Approval: &models.Approval{
		RunID: t.runID, EventID: r.id, Via: via, State: models.ApprovalPending, CreatedAt: r.at,
	}}
	if t.turn != nil {
		a.Turn = t.turn.Number
	}
	t.describe(a, dialog)
	t.asks.pending = append(t.asks.pending, a)
	t.saveAsk(a)
}

func (t *tracker) saveAsk(a *ask) {
	t.unsaved.writes = append(t.unsaved.writes, func(tx *models.DB) error { return tx.SaveApproval(a.Approval) })
	t.unsaved.after = append(t.unsaved.after, func() { t.feed.Publish(ApprovalsChanged, t.runID) })
}

func (t *tracker) settle(a *ask, state models.ApprovalState) {
	a.State, a.SettledAt = state, new(models.Now())
	t.asks.pending = slices.DeleteFunc(slices.Clone(t.asks.pending), func(other *ask) bool { return other == a })
	t.saveAsk(a)
}

// withdraw ends an approval that nobody decided here, and lets its hook go. A call in review is denied.
func (t *tracker) withdraw(a *ask, state models.ApprovalState) {
	t.settle(a, state)
	if a.Via == models.ViaKeys {
		return
	}
	var answer agent.Answer
	if a.Via == models.ViaReview {
		answer = unreviewed("it was withdrawn before a person decided")
	}
	a.Reply = t.adapter.Answer(a.event, answer)
	t.unsaved.after = append(t.unsaved.after, func() { _ = t.runner.Reply(t.runID, a.EventID, a.Reply) }) // the hook may be gone
}

// toolRan closes the request for a call that has run, which was therefore allowed in the terminal.
func (t *tracker) toolRan(r report) {
	same := func(ev agent.Event) bool {
		return ev.Tool != nil && ev.Tool.Key == r.Tool.Key && ev.SubagentID == r.SubagentID
	}
	t.asks.allowed = slices.DeleteFunc(t.asks.allowed, func(effect string) bool { return effect == shellEffect(r.Tool.Command) })
	if at := slices.IndexFunc(t.asks.pending, func(a *ask) bool { return a.Via != models.ViaReview && same(a.event) }); at >= 0 {
		t.withdraw(t.asks.pending[at], models.ApprovalElsewhere)
	} else if at := slices.IndexFunc(t.asks.announced, func(n announcement) bool { return same(n.Event) }); at >= 0 {
		t.asks.announced = slices.Delete(t.asks.announced, at, at+1)
	}
}

// workEnded closes what the agent, or one subagent, can no longer be waiting for.
// A call in review outlasts a plain stop: Codex can end its turn and still run the call.
func (t *tracker) workEnded(subagent string, aborted bool) {
	t.asks.allowed = nil
	t.asks.announced = slices.DeleteFunc(t.asks.announced, func(n announcement) bool { return aborted && n.SubagentID == subagent })
	for _, a := range t.asks.pending {
		switch {
		case a.event.SubagentID != subagent:
		case a.Via == models.ViaHook:
			t.withdraw(a, models.ApprovalElsewhere)
		case a.Via == models.ViaReview && aborted:
			t.withdraw(a, models.ApprovalExpired)
		}
	}
}

// followHooks closes the approvals whose hooks have stopped waiting.
func (t *tracker) followHooks() {
	for _, a := range t.asks.pending {
		waits, known := t.runner.HookWaits(t.runID, a.EventID)
		switch {
		case a.Via == models.ViaKeys || waits || !known:
		case a.Via == models.ViaHook && time.Since(a.CreatedAt) < personPatience:
			t.withdraw(a, models.ApprovalElsewhere) // a refusal in the terminal ends the hook
			t.asks.dialog.answered()
		default:
			t.withdraw(a, models.ApprovalExpired)
		}
	}
}

// resendReplies delivers the decisions that were stored just before a server died, or while the holder was out of reach.
func (t *tracker) resendReplies() {
	if t.asks.resent {
		return
	}
	t.asks.resent = true
	for _, event := range t.runner.WaitingHooks(t.runID) {
		approval, err := t.db.ApprovalOfEvent(t.runID, event)
		if err == nil && approval.Reply != nil && models.Unavailable.Is(t.runner.Reply(t.runID, event, approval.Reply)) {
			t.asks.resent = false
			t.watch.again()
		}
	}
}

func (t *tracker) finishAsks() {
	for _, a := range t.asks.pending {
		t.settle(a, models.ApprovalExpired)
	}
}

func (t *tracker) noteAsking() { t.asking = len(t.asks.pending)+len(t.asks.announced) > 0 }
