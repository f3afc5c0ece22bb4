package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"viewport/models"
	"viewport/runner/commandr"
	"viewport/runner/feed"
)

const foreignToken = "the task has a token already, which Viewport did not write and will not remove"

// token is the content of a token. The gate reads none of it; the first three fields are DiffViewer's.
type token struct {
	ApprovedAt time.Time `json:"approvedAt"`
	Digest     string    `json:"digest"`
	SessionID  string    `json:"sessionId"`
	Writer     string    `json:"writer"`
}

// grant acts, once, on the approval of a run's newest turn.
func (g *Gate) grant(runID string) error {
	newest, err := g.db.NewestStanding(runID)
	if err != nil || newest.Task == "" || newest.Review != models.Approved {
		return unlessMissing(err)
	}
	turn, approval, err := g.approvalOf(newest.ID)
	if approval == nil {
		return err
	}
	if last, err := g.db.NewestGrant(turn); unlessMissing(err) != nil || err == nil && last.DecisionID == approval.ID {
		return err
	}
	content, err := json.Marshal(token{approval.At, turn.Digest, runID, "viewport"})
	if err != nil {
		return err
	}
	cover := g.coverOf(turn)
	grant := &models.Grant{
		DecisionID: approval.ID, RunID: runID, TurnID: turn.ID, Workspace: turn.Workspace, Checkout: string(cover.bus),
		Task: string(turn.Task), State: models.GrantWritten, Token: string(content) + "\n",
	}
	if grant.Reason = cover.obstacle(grant.Task); grant.Reason == "" {
		if grant.Reason, err = g.staleness(grant, turn, true); err != nil {
			return err
		}
	}
	defer g.feed.Publish(feed.Turn, runID)
	if grant.Reason == "" {
		if grant.Reason, err = g.write(grant); grant.Reason == "" {
			return err
		}
	}
	grant.State = models.GrantRefused
	return g.saveUnlessClosing(grant)
}

// saveUnlessClosing leaves to the next server a refusal that may come of this one's stopping.
func (g *Gate) saveUnlessClosing(grant *models.Grant) error {
	if err := g.ctx.Err(); err != nil {
		return err
	}
	return g.db.SaveGrant(grant)
}

// approvalOf loads a turn, and the decision by which it stands approved, if it does.
func (g *Gate) approvalOf(turnID int64) (*models.Turn, *models.Decision, error) {
	turn, err := g.db.Turn(turnID)
	if err != nil || turn.Review != models.Approved {
		return turn, nil, err
	}
	verdicts, err := g.db.Verdicts([]models.Turn{*turn})
	return turn, verdicts[turnID], err
}

// write puts a grant's token on the bus, or says why it could not.
func (g *Gate) write(grant *models.Grant) (refusal string, err error) {
	if err := g.db.SaveGrant(grant); err != nil {
		return "", err
	}
	switch err := commandr.Bus(grant.Checkout).Approve(grant.Task, grant.Token); {
	case errors.Is(err, fs.ErrExist):
		return foreignToken, nil
	case err != nil:
		return fmt.Sprintf("it could not be written (%v)", err), nil
	}
	return "", nil
}

// withdrawWhere withdraws each token for which there is a reason. One that cannot be removed stays on record, to be tried again.
func (g *Gate) withdrawWhere(reasonFor func(*models.Grant) (string, error)) error {
	grants, failures := g.db.WrittenGrants()
	for i := range grants {
		grant := &grants[i]
		reason, err := reasonFor(grant)
		if err == nil && reason != "" {
			err = g.withdraw(grant, reason)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

func (g *Gate) withdraw(grant *models.Grant, reason string) error {
	if err := commandr.Bus(grant.Checkout).Withdraw(grant.Task, grant.Token); err != nil {
		reason = fmt.Sprintf("It should go, because %s, but it could not be removed (%v)", reason, err)
	} else {
		grant.State = models.GrantWithdrawn
	}
	if grant.Reason == reason {
		return nil
	}
	grant.Reason = reason
	defer g.feed.Publish(feed.Turn, grant.RunID)
	return g.db.SaveGrant(grant)
}

// lapse says why a token may no longer stand, if so.
func (g *Gate) lapse(grant *models.Grant) (string, error) {
	turn, approval, err := g.approvalOf(grant.TurnID)
	switch {
	case err != nil:
		return "", err
	case turn.Review == models.Undone:
		return "the turn was undone", nil
	case approval == nil || approval.ID != grant.DecisionID:
		return "the approval was taken back", nil
	}
	if found, _ := commandr.Bus(grant.Checkout).Token(grant.Task); found != grant.Token {
		return "something else removed or replaced it", nil
	}
	return g.staleness(grant, turn, false)
}

// staleness says how a commit could now take something other than what was approved, if it could.
// HEAD must be where it was only at first, since the commit that the token allows moves it.
func (g *Gate) staleness(grant *models.Grant, turn *models.Turn, atFirst bool) (string, error) {
	if restored, err := g.db.RestoredAfter(grant.RunID, grant.DecisionID); err != nil || restored {
		return "files were undone or redone after the approval", err
	}
	switch drift, err := g.review.DriftSince(g.ctx, turn); {
	case err != nil:
		return fmt.Sprintf("the workspace could not be checked (%v)", err), g.ctx.Err()
	case drift.Files != "":
		return "these files changed after this turn: " + drift.Files, nil
	case drift.HeadMoved && atFirst:
		return "another commit or branch has been checked out since this turn", nil
	}
	newest, err := g.newestOfTask(grant.Task)
	for _, other := range newest {
		if other.bus == commandr.Bus(grant.Checkout) && other.ID > turn.ID {
			return "a later turn has changes for the same task", nil
		}
	}
	return "", err
}
