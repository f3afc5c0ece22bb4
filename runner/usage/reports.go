package usage

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/record"
)

const (
	reportPage = 32
	maxName    = 256
)

// report is a parsed hook report.
type report struct {
	agent.Event
	detail agent.Detail
	id     int64
	at     time.Time
	err    error
}

func (f *follower) parse(stored models.HookReport) report {
	r := report{id: stored.EventID, at: stored.At}
	payload, err := record.Decompress(stored.Payload)
	if r.err = err; err == nil {
		r.Event, r.err = f.adapter.Parse(payload)
		r.detail = agent.ReadDetail(payload)
	}
	return r
}

func (f *follower) readReports() error {
	for {
		page, err := f.db.HookReports(f.runID, f.account.Progress.Cursor, reportPage)
		if err != nil || len(page) == 0 {
			return err
		}
		var reports []report
		for _, stored := range page {
			reports = append(reports, f.parse(stored))
		}
		err = f.commit(func(tx *models.DB) error {
			for _, r := range reports {
				if err := f.handle(tx, r); err != nil {
					return err
				}
			}
			if len(page) == reportPage {
				return nil
			}
			return f.applyNotes(tx, nil)
		})
		if err != nil {
			return err
		}
	}
}

func (f *follower) handle(tx *models.DB, r report) error {
	f.account.Progress.Cursor, f.account.Progress.ReportedAt = r.id, r.at
	if r.err != nil {
		f.noteIncident("A report from the agent could not be read.")
		return nil //nolint:nilerr // the run says so, and goes on
	}
	f.notePrompt(r)
	if r.Kind == agent.SessionStart && r.detail.NewSession && len(r.SessionID) <= maxName {
		f.account.Progress.NewSession = r.SessionID
	}
	f.noteInstructions(r.detail.Instruction)
	var calls []models.ModelCall
	for i, call := range r.Usage {
		calls = append(calls, f.modelCall(call, r.at, fmt.Sprint(r.id, ".", i)))
	}
	err := tx.SaveModelCalls(calls)
	if f.transcriber != nil {
		err = errors.Join(err, f.addTranscript(tx, f.transcriber.Transcript(r.Event, r.detail)))
	}
	switch r.Kind {
	case agent.ToolCall:
		return errors.Join(err, tx.SaveToolUse(f.toolUse(r)))
	case agent.ToolResult:
		return errors.Join(err, f.endToolUse(tx, r))
	case agent.SubagentStop:
		return errors.Join(err, tx.GiveUpToolUses(f.runID, &r.SubagentID, r.at))
	}
	return err
}

// notePrompt keeps the time after which the agent must have called a model.
func (f *follower) notePrompt(r report) {
	progress := &f.account.Progress
	if r.SubagentID != "" {
		return
	}
	if r.Kind == agent.Prompt && progress.PromptAt.IsZero() {
		progress.PromptAt = r.at
	}
	if r.Kind == agent.ToolCall || r.Kind == agent.Stop {
		progress.AnsweredAt = cmp.Or(progress.PromptAt, progress.AnsweredAt, f.run.StartedAt)
	}
	if r.Kind == agent.Stop || r.Kind == agent.Interrupt {
		progress.PromptAt = time.Time{}
	}
}

// modelCall is a call as it is stored. Place names one that has no id.
func (f *follower) modelCall(call agent.ModelCall, at time.Time, place string) models.ModelCall {
	if call.ID == "" || len(call.ID) > maxName {
		call.ID = place
	}
	if len(call.Model) > maxName {
		call.Model = ""
	}
	return models.ModelCall{
		RunID: f.runID, Key: call.ID, Turn: f.turnAt(at, call.Subagent), Subagent: models.Optional(call.Subagent), At: at,
		Model: models.Optional(call.Model), State: models.ModelCallState(call.State), Figures: figuresOf(call),
	}
}

func figuresOf(call agent.ModelCall) models.Figures {
	return models.Figures{Input: call.Input, Output: call.Output, CacheRead: call.CacheRead, CacheWrite: call.CacheWrite, Cost: call.Cost}
}
