package review

import (
	"context"
	"errors"
	"slices"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/hold"
)

// An agent may ask about a call in review in its own terminal too. Its plugin reports the person's verdict, and is
// told whichever answer came first. Any process of the run can make such a report, so the verdict goes back only
// to the hook that brought it, and the call's own hook gets a denial.

const terminalDevice models.Device = "terminal"

// reportVerdict is the hook command's side. With no server there is no other answer, so the verdict stands.
func reportVerdict(ctx context.Context, adapter agent.Adapter, ev agent.Event, runDir string, payload []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	answer, err := hold.Report(ctx, runDir, payload, hold.WaitIfServed)
	switch {
	case errors.Is(err, hold.ErrNoServer):
		return adapter.Answer(ev, *ev.Verdict), passOnVerdict(adapter, ev, runDir, ev.Cwd)
	case err != nil:
		return adapter.Answer(ev, unreviewed("the answer could not be recorded ("+err.Error()+")")), err
	}
	return answer, nil
}

// passOnVerdict tells the model of an edit, and the project of the decision.
func passOnVerdict(adapter agent.Adapter, ev agent.Event, runDir, project string) (err error) {
	if account := ev.Verdict.Context; account != "" {
		err = leaveNote(runDir, ev, editNote(ev.Tool, account))
	}
	return errors.Join(err, journal(adapter, project, ev.Tool, *ev.Verdict))
}

func editNote(tool *agent.Tool, account string) string {
	return "The user changed your " + tool.Name + " call before allowing it, on purpose. " + account
}

func journal(adapter agent.Adapter, project string, tool *agent.Tool, answer agent.Answer) error {
	if keeper, ok := adapter.(agent.Journal); ok && tool != nil {
		return keeper.Record(project, *tool, answer)
	}
	return nil
}

// noteFailure says on the turn's card that something beside a decision failed. The decision stands.
func (t *tracker) noteFailure(err error) {
	if err != nil && t.turn != nil {
		t.caveat(t.turn, "Viewport could not "+err.Error()+".")
	}
}

// onVerdict is the tracker's side.
func (t *tracker) onVerdict(r report) {
	reply := t.adapter.Answer(r.Event, *r.Verdict)
	t.unsaved.after = append(t.unsaved.after, func() { _ = t.runner.Reply(t.runID, r.id, reply) }) // the hook may be gone
	decision := &models.Decision{
		RunID: t.runID, Action: string(r.Verdict.Decision), Subject: oneLine(r.Tool.Name + " " + r.Tool.Command),
		Reason: r.Verdict.Context, Device: terminalDevice, At: r.at,
	}
	if at := slices.IndexFunc(t.asks.pending, func(a *ask) bool { return a.Via == models.ViaReview && a.event.Tool.ID == r.Tool.ID }); at >= 0 {
		a := t.asks.pending[at]
		decision.ApprovalID, decision.Subject, decision.Digest = &a.ID, a.Subject, a.Digest
		t.withdraw(a, models.ApprovalElsewhere)
	} else if earlier := t.replyToCall(r.Tool.ID); earlier != nil {
		reply = earlier
		return
	}
	if waits, known := t.runner.HookWaits(t.runID, r.id); waits || !known && !t.missed(r.at) {
		t.noteFailure(passOnVerdict(t.adapter, r.Event, t.runner.Config.Dir.Run(t.runID), t.run.Cwd))
	}
	if r.Verdict.Input != nil {
		decision.Action = "edit"
	}
	if t.turn != nil {
		decision.TurnID = &t.turn.ID
	}
	t.unsaved.writes = append(t.unsaved.writes, func(tx *models.DB) error { return tx.AddDecision(decision) })
}

// replyToCall gives the answer that a call of the open turn has had already, if any.
func (t *tracker) replyToCall(toolID string) []byte {
	if t.turn == nil {
		return nil
	}
	for _, call := range slices.Backward(t.turn.Calls) {
		if call.ToolID != toolID {
			continue
		}
		if approval, err := t.db.ApprovalOfEvent(t.runID, call.EventID); err == nil {
			return approval.Reply
		}
		break
	}
	return nil
}

// allowAgain answers the agent's own request for a call that a person has just allowed in review mode.
func (t *tracker) allowAgain(r report) {
	reply := t.adapter.Answer(r.Event, agent.Answer{Decision: agent.Allow})
	t.asks.dialog.answered()
	t.unsaved.after = append(t.unsaved.after, func() { _ = t.runner.Reply(t.runID, r.id, reply) }) // the hook may be gone
}
