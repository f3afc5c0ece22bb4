package review

import (
	"context"
	"fmt"
	"strings"

	"viewport/models"
	"viewport/runner/feed"
)

const maxReason = 16 << 10

// Verdict is a person's answer to a turn.
type Verdict struct {
	Digest string `json:"digest" form:"digest"` // of the card that they saw
	Reason string `json:"reason" form:"reason"`
	Undo   bool   `json:"undo" form:"undo"` // with a rejection: take the edits back as well
}

// Approve accepts a turn, and sends its agent the comments that are waiting.
func (r *Review) Approve(ctx context.Context, turnID int64, verdict Verdict, by models.Device) (*models.Turn, error) {
	turn, err := r.decide(turnID, func(turn *models.Turn) error {
		if err := verdict.check(turn); err != nil {
			return err
		}
		if turn.Review == models.Undone {
			return models.Conflict.Errorf("decided", "Turn %d is undone. Redo it before approving it.", turn.Number)
		}
		return setReview(r.db, turn, models.Approved, decisionOn(turn, models.ActionApprove, verdict.Reason, by))
	})
	if err != nil {
		return nil, err
	}
	return turn, r.tellVerdict(ctx, "", by, *turn)
}

// Reject refuses a turn and tells its agent. If the undo that the verdict asks for is refused, so is the rejection.
func (r *Review) Reject(ctx context.Context, turnID int64, verdict Verdict, by models.Device) (*models.Turn, error) {
	turn, err := r.decide(turnID, func(turn *models.Turn) error {
		if err := verdict.check(turn); err != nil {
			return err
		}
		return r.reject(ctx, turn, verdict, by)
	})
	if err != nil {
		return nil, err
	}
	return turn, r.tellVerdict(ctx, strings.TrimSpace(verdict.Reason), by, *turn)
}

func (r *Review) reject(ctx context.Context, turn *models.Turn, verdict Verdict, by models.Device) error {
	rejection := decisionOn(turn, models.ActionReject, verdict.Reason, by)
	if left, undone := turn.Undoable(); verdict.Undo && (left > 0 || undone == 0) {
		return r.restore(ctx, turn, Selection{}, restoring{By: by, Rejection: rejection})
	}
	return setReview(r.db, turn, models.Rejected, rejection)
}

// Reopen takes an approval or a rejection back. It changes no file.
func (r *Review) Reopen(turnID int64, by models.Device) (*models.Turn, error) {
	return r.decide(turnID, func(turn *models.Turn) error {
		if turn.Review != models.Approved && turn.Review != models.Rejected {
			return models.Conflict.Errorf("undecided", "Turn %d is neither approved nor rejected, so there is nothing to take back.", turn.Number)
		}
		return setReview(r.db, turn, undecided(turn), decisionOn(turn, models.ActionReopen, "", by))
	})
}

// decide runs work on a turn that is over, alone among all decisions, and gives the turn as it then stands.
func (r *Review) decide(turnID int64, work func(*models.Turn) error) (*models.Turn, error) {
	r.deciding.Lock()
	defer r.deciding.Unlock()
	turn, err := r.db.Turn(turnID)
	switch {
	case err != nil:
		return nil, err
	case turn.State == models.TurnOpen:
		return nil, models.Conflict.Errorf("open", "Turn %d is still under way. Wait for it to end, or interrupt it.", turn.Number)
	case turn.Review == "":
		return nil, models.Conflict.Errorf("nothing_to_review", "This card holds no change by the agent, so there is nothing to decide or undo.")
	}
	if err := work(turn); err != nil {
		return nil, err
	}
	r.feed.Publish(feed.Turn, turn.RunID)
	return r.db.Turn(turnID)
}

func (v Verdict) valid() error {
	switch {
	case v.Digest == "":
		return models.Invalid.Errorf("bad_body", `The body needs "digest": that of the card as you saw it.`)
	case len(v.Reason) > maxReason:
		return models.TooLarge.Errorf("too_large", "A reason may hold at most %d KB.", maxReason>>10)
	}
	return nil
}

func (v Verdict) check(turn *models.Turn) error {
	if err := v.valid(); err != nil {
		return err
	}
	switch {
	case v.Digest != turn.Digest:
		return models.Conflict.Errorf("stale", "Turn %d has changed since you saw it. Look at it again before deciding.", turn.Number)
	case turn.Review == models.Approved || turn.Review == models.Rejected:
		return models.Conflict.Errorf("decided", "Turn %d is already %s. Take that back first.", turn.Number, turn.Review)
	}
	return nil
}

// undecided is the review of a turn that has no verdict.
func undecided(turn *models.Turn) models.Optional {
	if left, undone := turn.Undoable(); left == 0 && undone > 0 {
		return models.Undone
	}
	return models.Pending
}

func decisionOn(turn *models.Turn, action, reason string, by models.Device) *models.Decision {
	return &models.Decision{
		RunID: turn.RunID, TurnID: &turn.ID, Action: action, Subject: fmt.Sprint("turn ", turn.Number),
		Reason: strings.TrimSpace(reason), Digest: turn.Digest, Device: by,
	}
}

func setReview(db *models.DB, turn *models.Turn, review models.Optional, decision *models.Decision) error {
	return db.Tx(func(tx *models.DB) error {
		if err := tx.SetReview(turn.ID, review); err != nil {
			return err
		}
		return tx.AddDecision(decision)
	})
}

// tellVerdict passes on one verdict over some turns of a run, if the run is still there to hear it.
// A command that is no known agent may be a shell, so it gets only the reason: comments quote code, which it would run.
func (r *Review) tellVerdict(ctx context.Context, reason string, by models.Device, turns ...models.Turn) error {
	turn := &turns[0]
	run, err := r.db.Run(turn.RunID)
	if err != nil || !run.Active() {
		return err
	}
	if run.Agent != "" {
		lead := ""
		if turn.Review == models.Rejected {
			for i := range turns {
				lead += rejectionNotice(&turns[i]) + "\n\n"
			}
			lead = strings.TrimSpace(lead + reason)
		}
		for i := 0; i < len(turns) && err == nil; i++ {
			err, lead = r.tellAbout(ctx, &turns[i], lead, by), ""
		}
	} else if reason != "" {
		err = r.Tell(ctx, turn.RunID, reason, by)
	}
	if err != nil {
		return models.Conflict.Errorf("not_told", "Turn %d is %s, but the agent could not be told: %v", turn.Number, turn.Review, err)
	}
	return nil
}

// rejectionNotice names files, since an agent does not know its turns by number.
func rejectionNotice(turn *models.Turn) string {
	var undone, kept []models.TurnFile
	for _, file := range turn.Files {
		if file.Undone {
			undone = append(undone, file)
		} else {
			kept = append(kept, file)
		}
	}
	notice := fmt.Sprintf("I rejected your changes in turn %d.", turn.Number)
	if len(undone) > 0 {
		notice += " I undid your edits to " + nameFiles(undone) + ", so do not rely on them."
	}
	if len(kept) > 0 {
		notice += " I did not undo your edits to " + nameFiles(kept) + "."
	}
	return notice
}

func nameFiles(files []models.TurnFile) string {
	const shown = 10
	var names []string
	for _, file := range files[:min(len(files), shown)] {
		names = append(names, fmt.Sprintf("%q", file.Path))
	}
	if len(files) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(files)-shown))
	}
	return strings.Join(names, ", ")
}
