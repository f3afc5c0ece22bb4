package review

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/proposal"
)

const maxAnswerReason = 20 << 10

// Ruling is a person's answer to an approval.
type Ruling struct {
	Decision agent.Decision `json:"decision"`
	Digest   string         `json:"digest"`
	Reason   string         `json:"reason"` // the agent gets that of a denial
	// ForSession extends an allow as the approval's Detail.Session says.
	ForSession bool `json:"forSession"`

	// An allow may change the call in one of three ways.
	Input   json.RawMessage    `json:"input"`
	Command *string            `json:"command"`
	Lines   []proposal.Verdict `json:"lines"`

	// Answers has, for each question, the chosen labels or a text of one's own.
	Answers [][]string `json:"answers"`
	// Option chooses among the options of a dialog, counting from 1.
	Option int `json:"option"`
}

func (r Ruling) check() error {
	switch {
	case r.Decision != agent.Allow && r.Decision != agent.Deny:
		return models.Invalid.Errorf("bad_decision", `The decision must be "allow" or "deny", not %.40q.`, r.Decision)
	case r.Digest == "":
		return models.Invalid.Errorf("no_digest", "The body needs the digest of the approval, to show what was seen.")
	case len(r.Reason) > maxAnswerReason:
		return models.TooLarge.Errorf("too_large", "A reason may hold at most %d kB.", maxAnswerReason>>10)
	}
	return nil
}

// AnswerApproval carries out the first ruling on an approval, and gives the approval as it then stands.
func (r *Review) AnswerApproval(ctx context.Context, id int64, ruling Ruling, device models.Device) (*models.Approval, error) {
	if err := ruling.check(); err != nil {
		return nil, err
	}
	approval, err := r.db.Approval(id)
	if err != nil {
		return nil, err
	}
	if approval.State != models.ApprovalPending {
		return nil, errSettled(approval)
	}
	ruling.Reason = strings.TrimSpace(ruling.Reason)
	var undelivered error
	err = r.onTracker(ctx, approval.RunID, func(t *tracker) error { return t.rule(id, ruling, device, &undelivered) })
	if err == nil {
		err = undelivered
	}
	if err == nil && approval.Via == models.ViaKeys && ruling.Decision == agent.Deny && ruling.Reason != "" {
		// A dialog takes no reason. The request is named because Gemini forgets a call that was refused.
		err = r.Tell(ctx, approval.RunID, "I denied your request ("+approval.Subject+"): "+ruling.Reason, device)
	}
	if err != nil {
		return nil, err
	}
	return r.db.Approval(id)
}

func errSettled(approval *models.Approval) error {
	return models.Conflict.Errorf("decided", "This request %s, so your answer was not used.", map[models.ApprovalState]string{
		models.ApprovalAllowed: "has been allowed already", models.ApprovalDenied: "has been denied already",
		models.ApprovalElsewhere: "was answered in the terminal", models.ApprovalExpired: "has expired",
	}[approval.State])
}

func errStaleApproval(what string) error {
	return models.Conflict.Errorf("stale", "%s since it was shown, so nothing was decided. Look at the request again.", what)
}

// rule is the step for a ruling. It is stored first and delivered after, so that nothing runs with no record.
func (t *tracker) rule(id int64, ruling Ruling, device models.Device, undelivered *error) error {
	a, err := t.standingAsk(id)
	if err != nil {
		return err
	}
	if ruling.Digest != a.Digest {
		return errStaleApproval("The request has changed")
	}
	outcome, err := t.resolveRuling(a, ruling)
	if err != nil {
		return err
	}
	if outcome.note != "" {
		if err := leaveNote(t.runner.Config.Dir.Run(t.runID), a.event, outcome.note); err != nil {
			return err
		}
	}
	t.noteFailure(journal(t.adapter, t.run.Cwd, a.event.Tool, outcome.Answer))
	state := models.ApprovalAllowed
	if a.Edited = outcome.Input; outcome.Decision == agent.Deny {
		state = models.ApprovalDenied
	}
	if a.Via != models.ViaKeys {
		a.Reply = t.adapter.Answer(a.event, outcome.Answer)
	}
	t.settle(a, state)
	t.afterRuling(a)
	decision := &models.Decision{
		RunID: t.runID, ApprovalID: &id, Action: outcome.action, Subject: a.Subject, Reason: outcome.record, Digest: a.Digest, Device: device,
	}
	if t.turn != nil {
		decision.TurnID = &t.turn.ID
	}
	t.unsaved.writes = append(t.unsaved.writes, func(tx *models.DB) error { return tx.AddDecision(decision) })
	t.unsaved.after = append(t.unsaved.after, func() { *undelivered = t.deliverRuling(a, outcome.keys) })
	return nil
}

// CheckStanding fails unless an approval's dialog is still the one on screen.
func (r *Review) CheckStanding(ctx context.Context, runID string, id int64, digest string) error {
	return r.onTracker(ctx, runID, func(t *tracker) error {
		a, err := t.standingAsk(id)
		if err == nil && a.Digest != digest {
			return errStaleApproval("The agent's dialog has changed")
		}
		return err
	})
}

// standingAsk gives a pending approval, after a fresh look at whether the agent still waits for it.
func (t *tracker) standingAsk(id int64) (*ask, error) {
	at := slices.IndexFunc(t.asks.pending, func(a *ask) bool { return a.ID == id })
	if at < 0 {
		approval, err := t.db.Approval(id)
		if err != nil {
			return nil, err
		}
		return nil, errSettled(approval)
	}
	a := t.asks.pending[at]
	if a.Via != models.ViaReview {
		current, err := t.runner.SettledScreen(t.ctx, t.runID)
		if err != nil {
			return nil, err
		}
		t.read(current)
		t.watch.again()
		if state := t.watch.seen.State; (a.shown || a.Via == models.ViaKeys) && (state == agent.Working || state == agent.Ready) {
			t.withdraw(a, models.ApprovalElsewhere)
		}
	}
	// A pause may be stored and not yet heard of here.
	run, err := t.db.Run(t.runID)
	if err != nil {
		return nil, err
	}
	switch t.followHooks(); {
	case a.State != models.ApprovalPending:
		return nil, errSettled(a.Approval)
	case a.Via != models.ViaKeys:
	case run.Status == models.Paused:
		return nil, models.Conflict.Errorf("paused", "The run is paused, so its dialog cannot take a key. Resume it first.")
	case identity(a.Detail.Dialog) != t.asks.dialog.identity:
		return nil, errStaleApproval("The agent's dialog has changed")
	}
	return a, nil
}

// afterRuling prepares for what the agent does next.
func (t *tracker) afterRuling(a *ask) {
	if call := t.findCall(a.event.Tool); call != nil && a.State == models.ApprovalDenied {
		call.Outcome, call.EndedAt = models.CallDenied, a.SettledAt
	} else if call != nil && a.Edited != nil && a.event.Tool.Kind == agent.Shell {
		call.Command = models.Optional(commandOf(a.Edited))
	}
	if a.Via != models.ViaReview {
		t.asks.dialog.answered()
		return
	}
	if tool := *a.event.Tool; a.State == models.ApprovalAllowed && !t.adapter.Traits().AllowSkipsDialog {
		if a.Edited != nil {
			tool.Input = a.Edited
		}
		t.asks.allowed = append(t.asks.allowed, t.effect(tool))
	}
}

func (t *tracker) deliverRuling(a *ask, keys string) (err error) {
	if a.Via == models.ViaKeys {
		err = t.press(keys)
	} else {
		err = t.runner.Reply(t.runID, a.EventID, a.Reply)
	}
	if err == nil {
		return nil
	}
	if models.Unavailable.Is(err) && a.Via != models.ViaKeys {
		t.asks.resent = false // it is sent once the holder is reached again
		t.watch.again()
		return nil
	}
	a.State = models.ApprovalExpired
	if err := t.db.SaveApproval(a.Approval); err != nil {
		return err
	}
	return errSettled(a.Approval)
}
