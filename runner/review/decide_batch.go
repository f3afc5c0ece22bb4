package review

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/feed"
)

// maxBatch bounds a card. Later turns make the next, so that no verdict covers a turn that was not shown.
const maxBatch = 20

// Batch is a run's unreviewed turns, which one verdict decides.
type Batch struct {
	RunID  string        `json:"runId"`
	Turns  []models.Turn `json:"turns"` // oldest first
	Later  int           `json:"later"` // unreviewed turns that did not fit
	Digest string        `json:"digest"`
}

// Unreviewed gives a run's batch, which may be empty.
func (r *Review) Unreviewed(runID string) (*Batch, error) {
	turns, total, err := r.db.UnreviewedTurns(runID, maxBatch)
	sum := sha256.New()
	for _, turn := range turns {
		fmt.Fprintln(sum, turn.ID, turn.Digest)
	}
	return &Batch{RunID: runID, Turns: turns, Later: int(total) - len(turns), Digest: hex.EncodeToString(sum.Sum(nil)[:16])}, err
}

// ApproveBatch accepts all of a run's batch, if that is still the one that the verdict names.
func (r *Review) ApproveBatch(ctx context.Context, runID string, verdict Verdict, by models.Device) ([]models.Turn, error) {
	return r.decideBatch(ctx, runID, verdict, "", by, func(turns []models.Turn) error {
		return r.setReviews(turns, models.Approved, models.ActionApprove, verdict, by)
	})
}

// RejectBatch refuses all of a run's batch, and tells the agent once. An undo goes from the newest turn
// back, and stops at one that cannot be undone: that and those before it stay unreviewed.
func (r *Review) RejectBatch(ctx context.Context, runID string, verdict Verdict, by models.Device) ([]models.Turn, error) {
	return r.decideBatch(ctx, runID, verdict, strings.TrimSpace(verdict.Reason), by, func(turns []models.Turn) error {
		if !verdict.Undo {
			return r.setReviews(turns, models.Rejected, models.ActionReject, verdict, by)
		}
		for i, turn := range slices.Backward(turns) {
			err := r.reject(ctx, &turn, verdict, by)
			if refusal, ok := errors.AsType[*models.Error](err); ok && i < len(turns)-1 {
				return refusal.Kind.Errorf(refusal.Code, "The turns after turn %d were undone and rejected. As for that turn: %v", turn.Number, refusal)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *Review) setReviews(turns []models.Turn, review models.Optional, action string, verdict Verdict, by models.Device) error {
	return r.db.Tx(func(tx *models.DB) error {
		for i := range turns {
			if err := setReview(tx, &turns[i], review, decisionOn(&turns[i], action, verdict.Reason, by)); err != nil {
				return err
			}
		}
		return nil
	})
}

// decideBatch runs work on the batch that a verdict names, tells the agent, and gives the turns that were decided.
func (r *Review) decideBatch(
	ctx context.Context, runID string, verdict Verdict, reason string, by models.Device, work func([]models.Turn) error,
) ([]models.Turn, error) {
	if err := verdict.valid(); err != nil {
		return nil, err
	}
	decided, err := r.workOnBatch(runID, verdict.Digest, work)
	if len(decided) > 0 {
		r.feed.Publish(feed.Turn, runID)
		err = errors.Join(err, r.tellVerdict(ctx, reason, by, decided...))
	}
	return decided, err
}

func (r *Review) workOnBatch(runID, digest string, work func([]models.Turn) error) (decided []models.Turn, err error) {
	r.deciding.Lock()
	defer r.deciding.Unlock()
	if _, err := r.db.Run(runID); err != nil {
		return nil, err
	}
	batch, err := r.Unreviewed(runID)
	switch {
	case err != nil:
		return nil, err
	case len(batch.Turns) == 0:
		return nil, models.Conflict.Errorf("decided", "These turns are already decided, so nothing was changed.")
	case batch.Digest != digest:
		return nil, models.Conflict.Errorf("stale", "The run's unreviewed turns have changed since you saw them. Look at them again before deciding.")
	}
	failure := work(batch.Turns)
	for _, before := range batch.Turns {
		turn, err := r.db.Turn(before.ID)
		if err != nil {
			return decided, err
		}
		if turn.Review != models.Pending {
			decided = append(decided, *turn)
		}
	}
	return decided, failure
}
