package review

import (
	"cmp"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner/agent"
)

// handle is the step for one report. A waiting hook is released once the step is committed, unless it waits for a person.
func (t *tracker) handle(r report) error {
	t.tracking.Cursor, t.lastReportAt = r.id, r.at
	if r.SubagentID == "" {
		t.tracking.SessionID = cmp.Or(r.SessionID, t.tracking.SessionID)
		t.tracking.Transcript = cmp.Or(r.TranscriptPath, t.tracking.Transcript)
	}
	switch r.Kind {
	case agent.Prompt:
		t.onPrompt(r)
	case agent.ToolCall:
		t.onToolCall(r)
	case agent.ToolResult:
		t.onToolResult(r)
	case agent.Stop:
		t.onStop(r)
	case agent.SubagentStop:
		t.onSubagentStop(r)
	case agent.Interrupt, agent.SessionEnd:
		if t.turn != nil && r.SubagentID == "" {
			t.close(models.TurnInterrupted, r.moment())
		}
	}
	held := t.askOnReport(r)
	answer := t.steerOnReport(r)
	if err := t.commit(); err != nil {
		return err
	}
	if !held && (waits(r.Event) || r.Kind == agent.Permission || carriesSteers(r.Event, t.run.PipedInput)) {
		_ = t.runner.Reply(t.runID, r.id, t.adapter.Answer(r.Event, answer)) // the hook or the run may be gone
	}
	return nil
}

func (r report) moment() moment { return moment{event: r.id, at: r.at} }

func (t *tracker) onPrompt(r report) {
	if r.SubagentID != "" {
		return
	}
	prompt := r.Prompt
	if r.Synthetic {
		prompt = ""
	}
	if t.turn != nil && t.turn.Origin == models.FromCut && t.turn.AgentTurn == "" && t.adapter.Traits().NeedsInstall {
		// The turn was opened in case no hook would report. If it has changed nothing, it is this prompt's.
		if t.update(t.turn); t.turn.FileCount+t.turn.OmittedCount == 0 {
			t.turn.Origin, t.turn.Prompt, t.turn.AgentTurn = models.FromPrompt, prompt, r.TurnID
			t.turn.StartEvent, t.turn.StartedAt = r.id, r.at
			t.touch(t.turn)
			return
		}
	}
	if t.turn != nil {
		// Claude Code and Codex give a prompt that is typed mid-turn the id of the turn under way.
		if r.Synthetic || r.TurnID != "" && r.TurnID == t.turn.AgentTurn {
			t.turn.Prompt = strings.TrimSpace(t.turn.Prompt + "\n\n" + prompt)
			t.turn.AgentTurn, t.tracking.QueuedPrompt = r.TurnID, prompt
			t.touch(t.turn)
			return
		}
		if t.turn.Origin == models.FromPrompt {
			t.closeAtLastSnapshot(models.TurnInterrupted, r.moment())
		} else {
			t.close(models.TurnClosed, r.moment())
		}
	}
	origin := models.FromPrompt
	if r.Synthetic {
		origin = models.FromFollowUp
	}
	t.open(origin, r.moment())
	t.turn.Prompt, t.turn.AgentTurn, t.tracking.QueuedPrompt = prompt, r.TurnID, ""
}

// openUnprompted starts a turn for work that no prompt hook announced.
func (t *tracker) openUnprompted(r report) {
	queued := t.takeQueuedPrompt(r)
	switch {
	case queued != "":
		t.open(models.FromPrompt, r.moment())
	case r.Kind == agent.ToolResult:
		// The tool has been at work since before the last turn ended, so what changed since is its doing.
		t.openAtLastSnapshot(models.FromFollowUp, r.moment())
	default:
		t.open(models.FromFollowUp, r.moment())
	}
	t.turn.Prompt = queued
	if r.SubagentID == "" {
		t.turn.AgentTurn = r.TurnID
	}
}

// takeQueuedPrompt gives the prompt that was typed during the last turn, if this report starts its own.
func (t *tracker) takeQueuedPrompt(r report) (prompt string) {
	if r.SubagentID == "" {
		prompt, t.tracking.QueuedPrompt = t.tracking.QueuedPrompt, ""
	}
	return prompt
}

func (t *tracker) onStop(r report) {
	if r.SubagentID != "" {
		return
	}
	if t.turn == nil {
		t.openUnprompted(r)
	}
	t.turn.Message = r.Message
	if r.Failure != "" {
		t.caveat(t.turn, "The agent stopped on an error: "+r.Failure+".")
	}
	if r.Background {
		t.caveat(t.turn, "Subagents were still at work when this turn ended. Their later changes get a card of their own.")
	}
	t.close(models.TurnClosed, r.moment())
}

// onSubagentStop ends a turn that only subagents were keeping open.
func (t *tracker) onSubagentStop(r report) {
	if t.turn != nil && t.turn.Origin == models.FromFollowUp && t.turn.AgentTurn == "" && !t.callsRunning() {
		t.turn.Message = r.Message
		t.close(models.TurnClosed, r.moment())
	}
}

// moment is a point in a run.
type moment struct {
	event int64
	at    time.Time
}

func (t *tracker) now() moment {
	_, last, _ := t.runner.Events(t.runID, 0) // if the run cannot be read, the commit fails too
	return moment{event: last, at: models.Now()}
}
