package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/arch"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/runner/workspace"
)

const (
	reportedCaveat = "This turn came by DiffViewer's protocol, which tells only of edit tools. Changes by commands are not listed."
	doubtfulCaveat = "Some files cannot be undone: the protocol does not tell an empty file from a missing or unreadable one, " +
		"nor carry permissions or bytes that are no text."
	maxOmitted = 100
)

// Reported is a whole turn that another program tells of.
type Reported struct {
	SessionID              string
	Task                   models.Optional
	StartedAt, CompletedAt time.Time
	Edits                  []models.ReportedEdit
}

// AddReported stores a reported turn under a run, which is stored too if it is new. Along runs in the same
// transaction. Calls for one run must not overlap.
func (r *Review) AddReported(ctx context.Context, run *models.Run, reported Reported, along func(tx *models.DB) error) error {
	turn, err := r.reportedTurn(ctx, run, reported)
	if err != nil {
		return err
	}
	defer r.feed.Publish(feed.Run, run.ID)
	defer r.feed.Publish(feed.Turn, run.ID)
	return r.db.Tx(func(tx *models.DB) (err error) {
		tracking := &models.Tracking{RunID: run.ID, SessionID: reported.SessionID, Done: true}
		if run.EndedAt == nil || run.EndedAt.Before(reported.CompletedAt) {
			run.EndedAt = &reported.CompletedAt
		}
		if run.Seq == 0 {
			run.Status, run.Task, run.StartedAt, run.HooksSeen, run.ScreenDone = models.Exited, reported.Task, reported.StartedAt, true, true
			err = tx.CreateRun(run)
		} else if tracking, err = tx.Tracking(run.ID); err == nil {
			err = tx.UpdateRun(run.ID, *run, "EndedAt")
		}
		if err != nil {
			return err
		}
		tracking.Turns++
		turn.Number = tracking.Turns
		unsaved := changes{turns: []*models.Turn{turn}, newFiles: []*models.Turn{turn}, writes: []func(*models.DB) error{along}}
		for i := range turn.Calls {
			unsaved.calls = append(unsaved.calls, changedCall{turn, i})
		}
		return errors.Join(unsaved.store(tx), tx.SaveTracking(tracking))
	})
}

func (r *Review) reportedTurn(ctx context.Context, run *models.Run, reported Reported) (*models.Turn, error) {
	turn := &models.Turn{
		RunID: run.ID, Workspace: run.Workspace, Origin: models.FromPrompt, State: models.TurnClosed, Task: reported.Task,
		StartedAt: reported.StartedAt, CompletedAt: &reported.CompletedAt, Caveats: []string{reportedCaveat},
	}
	place := r.store.Workspace(run.Workspace)
	account, err := place.Take(ctx, run.ID, netEdits(turn, place, reported.Edits))
	if err != nil {
		return nil, err
	}
	layers, _ := arch.LoadLayers(run.Workspace, config.DecodeJSON) // with bad rules it gives the built-in ones
	sources := sourcesSince(turn.Calls, time.Time{})
	for _, change := range account.Changes {
		file := fileOf(change)
		file.Source, file.Layer = sources.named[file.Path], layers.Of(file.Path)
		file.Doubtful = account.Doubtful[change.Path] || account.Doubtful[change.OldPath]
		turn.Files, turn.Review = append(turn.Files, file), models.Pending
		turn.Added, turn.Removed = turn.Added+file.Added, turn.Removed+file.Removed
	}
	if slices.ContainsFunc(turn.Files, func(file models.TurnFile) bool { return file.Doubtful }) {
		turn.Caveats = append(turn.Caveats, doubtfulCaveat)
	}
	turn.FileCount, turn.Digest = len(turn.Files), digestOf(turn.Files)
	if turn.StartSnapshot, err = json.Marshal(account.From); err == nil {
		turn.EndSnapshot, err = json.Marshal(account.To)
	}
	return turn, err
}

// netEdits gives each file's first and last content. It lists on the turn the calls, and what lies elsewhere.
func netEdits(turn *models.Turn, place *workspace.Workspace, edits []models.ReportedEdit) (files []workspace.Told) {
	at := map[string]int{}
	for _, edit := range edits {
		path, inside := place.Inside(edit.Path)
		if !inside {
			if turn.OmittedCount++; turn.OmittedCount <= maxOmitted {
				turn.Omitted = append(turn.Omitted, models.Omission{Path: edit.Path, Reason: "is no file of this workspace"})
			}
			continue
		}
		if _, seen := at[path]; !seen {
			at[path], files = len(files), append(files, workspace.Told{Path: path, Old: edit.OldContent})
		}
		files[at[path]].New = edit.NewContent
		source := models.SourceEdit
		if strings.EqualFold(edit.Tool, "write") {
			source = models.SourceWrite
		}
		turn.Calls = append(turn.Calls, models.ToolCall{
			Key: edit.Path, Name: edit.Tool, Kind: string(source), Files: []models.CallFile{{Path: path, Source: source}},
			Outcome: models.CallDone, StartedAt: edit.At, EndedAt: &edit.At,
		})
	}
	return files
}

// SteerEnded is Steer for a run that is not active. It posts the text where a reported session's own server
// takes prompts, and otherwise keeps it on the run's page.
func (r *Review) SteerEnded(ctx context.Context, run *models.Run, text string, by models.Device) (*models.Steer, error) {
	steer := newSteer(run.ID, text, models.SteerSend, by)
	tracking, err := r.db.Tracking(run.ID)
	if err = cmp.Or(checkSteer(steer, run), err); err != nil {
		return nil, err
	}
	if !run.Reported() {
		return &steer, r.strand(&steer, "The run had ended.")
	}
	ctx, cancel := context.WithTimeout(ctx, postPatience)
	defer cancel()
	inbox, err := agent.SessionInbox(ctx, tracking.SessionID, run.Workspace, os.Getenv)
	if inbox != nil {
		err = inbox.Post(ctx, steer.Text)
	}
	switch {
	case err != nil:
		return &steer, r.strand(&steer, "The agent's server did not take this: "+err.Error()+".")
	case inbox == nil:
		return &steer, r.strand(&steer, "DiffViewer's hooks cannot carry text to the agent, so the run's page keeps it to copy. "+
			"After `viewport install`, steers are delivered.")
	}
	defer r.feed.Publish(SteerChanged, run.ID)
	steer.State = models.SteerDelivered
	return &steer, r.db.SaveSteer(&steer)
}
