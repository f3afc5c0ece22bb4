package usage

import (
	"cmp"
	"slices"
	"time"

	"viewport/models"
	"viewport/runner/agent"
)

const (
	// maxNotes bounds the notes that wait for their calls. Some never find one, since not every tool has hooks.
	maxNotes = 200
	// noteSlack allows for a message that is written down just after its first tool has begun.
	noteSlack = 2 * time.Second
)

func (f *follower) toolUse(r report) *models.ToolUse {
	return &models.ToolUse{
		RunID: f.runID, Turn: f.turnAt(r.at, r.SubagentID), EventID: r.id, Key: r.Tool.RecordKey(), Subagent: models.Optional(r.SubagentID),
		Name: r.Tool.Name, Subject: r.Tool.Subject(), Outcome: models.CallRunning, At: r.at, Input: models.Optional(r.Tool.Input),
	}
}

// endToolUse stores a result, with the input as the tool got it, which an approval may have edited.
func (f *follower) endToolUse(tx *models.DB, r report) error {
	use, outcome := f.toolUse(r), cmp.Or(r.Tool.Outcome, &agent.Outcome{})
	use.Outcome, use.ExitCode = outcomeOf(outcome), outcome.ExitCode
	use.Result, use.Starts = models.Optional(r.detail.Result), models.Optional(r.detail.Starts)
	if outcome.Duration > 0 {
		use.DurationMS = new(outcome.Duration.Milliseconds())
	}
	start, err := tx.UnendedToolUse(f.runID, use.Key)
	if models.NotFound.Is(err) && r.Tool.ID == "" { // an edit changes the key
		start, err = tx.RunningToolUse(f.runID, use.Name)
	}
	if f.noteSubagent(r.detail.Starts); models.NotFound.Is(err) {
		return tx.SaveToolUse(use)
	} else if err != nil {
		return err
	}
	use.ID, use.Turn, use.EventID, use.At = start.ID, start.Turn, start.EventID, start.At
	use.Subagent, use.Starts = start.Subagent, cmp.Or(use.Starts, start.Starts)
	use.DurationMS = cmp.Or(use.DurationMS, new(r.at.Sub(start.At).Milliseconds()))
	if start.ExitCode != nil { // from the transcript, which knows better
		use.Outcome, use.ExitCode = start.Outcome, start.ExitCode
	}
	return tx.SaveToolUse(use)
}

func outcomeOf(outcome *agent.Outcome) models.Outcome {
	switch {
	case outcome == nil:
		return ""
	case outcome.Interrupted:
		return models.CallInterrupted
	case outcome.Failed:
		return models.CallFailed
	}
	return models.CallDone
}

func noteOf(note agent.ToolNote, at time.Time, subagent string) models.ToolNote {
	kept := models.ToolNote{Key: note.Key, Subagent: models.Optional(subagent), Starts: models.Optional(note.Starts), Outcome: outcomeOf(note.Outcome)}
	if note.Outcome != nil {
		kept.ExitCode = note.Outcome.ExitCode
	}
	if !note.Until.IsZero() {
		kept.From, kept.Until = at.Add(-noteSlack), note.Until
	}
	return kept
}

// applyNotes adds fresh notes to their calls, or with nil tries again those whose calls were not stored yet.
func (f *follower) applyNotes(tx *models.DB, fresh []models.ToolNote) error {
	waiting := f.account.Progress.Notes
	if fresh == nil {
		fresh, waiting = waiting, nil
	}
	for _, note := range fresh {
		use, err := tx.NotedToolUse(f.runID, note)
		if models.NotFound.Is(err) {
			waiting = append(waiting, note)
			continue
		} else if err != nil {
			return err
		}
		use.Subagent, use.Starts = cmp.Or(use.Subagent, note.Subagent), cmp.Or(use.Starts, note.Starts)
		use.Outcome, use.ExitCode = cmp.Or(note.Outcome, use.Outcome), cmp.Or(note.ExitCode, use.ExitCode)
		if err := tx.SaveToolUse(use); err != nil {
			return err
		}
	}
	waiting = slices.DeleteFunc(waiting, func(note models.ToolNote) bool { return len(note.Key)+len(note.Starts) > maxPath })
	f.account.Progress.Notes = waiting[max(0, len(waiting)-maxNotes):]
	return nil
}
