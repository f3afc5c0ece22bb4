// Package gate opens Commandr's commit gate for approved work, and closes it again.
//
// A token allows any commit for its task, so one stands only while the workspace holds what was
// approved. The gate acts on stored decisions, whoever made them. It records a token before writing
// it and after removing it, so no crash leaves one behind that it does not know for its own.
package gate

import (
	"context"
	"errors"
	"sync"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/commandr"
	"viewport/runner/feed"
	"viewport/runner/review"
)

// looked is published when a card shows a token, which is a reason to check it: files change unannounced.
const looked feed.Kind = "gate"

// Gate keeps the tokens of all runs.
type Gate struct {
	db     *models.DB
	feed   *feed.Feed
	review *review.Review

	ctx    context.Context
	cancel context.CancelFunc
	worker sync.WaitGroup

	settling sync.Mutex
	covers   sync.Map // run id → *cover, of its newest turn
}

// Start makes the gate, which first catches up with what happened while no server ran.
func Start(runs *runner.Runner, reviews *review.Review) (*Gate, error) {
	g := &Gate{db: runs.DB, feed: runs.Feed, review: reviews}
	written, errWritten := g.db.WrittenGrants()
	behind, err := g.db.UngrantedRuns()
	if err := errors.Join(errWritten, err); err != nil {
		return nil, err
	}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	changes := g.feed.Listen(feed.Topic{Kind: feed.Turn}, feed.Topic{Kind: looked})
	for _, grant := range written {
		behind = append(behind, grant.RunID)
	}
	for _, id := range behind {
		g.feed.Publish(looked, id)
	}
	g.worker.Go(func() {
		defer changes.Close()
		for {
			select {
			case <-g.ctx.Done():
				return
			case <-changes.C:
				for _, topic := range changes.Take() {
					g.Settle(topic.ID)
					runner.Contain("commit gate", topic.ID, func() error { return g.warm(topic.ID) })
				}
			}
		}
	})
	return g, nil
}

// Close stops the gate. Its tokens stay.
func (g *Gate) Close() {
	g.cancel()
	g.worker.Wait()
}

// Prepare gives a run that is about to start the task of its branch, unless it has one.
func (g *Gate) Prepare(run *models.Run) (err error) {
	if task := commandr.TaskOfBranch(string(run.Branch)); task != "" {
		run.Task, err = g.db.FollowBranch(run.ID, models.Optional(task))
	}
	return err
}

// Forget withdraws the token of a run that is about to be deleted, since nothing would watch over it.
// Then it calls free, which drops the run's snapshots.
func (g *Gate) Forget(run *models.Run, free func() error) error {
	g.settling.Lock()
	defer g.settling.Unlock()
	defer g.covers.Clear() // other runs' may name content that goes with this one
	err := g.withdrawWhere(func(grant *models.Grant) (string, error) {
		if grant.RunID == run.ID {
			return "its run was to be deleted", nil
		}
		return "", nil
	})
	if err != nil {
		return err
	}
	return free()
}

// Settle brings the bus up to date with a run's turns and decisions. It happens by itself; call it to wait for it.
func (g *Gate) Settle(runID string) {
	runner.Contain("commit gate", runID, func() error {
		run, err := g.db.Run(runID)
		if err != nil {
			return unlessMissing(err)
		}
		if concerned, err := g.db.ConcernsGate(run); !concerned {
			return err // so that it need not wait for another run's snapshot
		}
		g.settling.Lock()
		defer g.settling.Unlock()
		err = g.withdrawWhere(func(grant *models.Grant) (string, error) {
			if grant.Workspace != run.Workspace && grant.Task != string(run.Task) {
				return "", nil
			}
			return g.lapse(grant)
		})
		return errors.Join(err, g.grant(runID))
	})
}

func unlessMissing(err error) error {
	if models.NotFound.Is(err) {
		return nil
	}
	return err
}
