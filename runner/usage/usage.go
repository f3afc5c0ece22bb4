// Package usage follows the tool calls and model calls of agents, and adds up what they used.
//
// A run's follower reads its stored hook reports and its agent's transcripts, and commits each cursor with
// what it read, so a call counts once however often the server is killed. It runs only while there may be
// something to read. What could not be read or priced is named, and never counted as zero.
package usage

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/config"
	"viewport/runner/feed"
)

const (
	// Changed is published, with the run's id, when a run's calls or its account have changed.
	Changed feed.Kind = "usage"
	// Priced is published when the price table has been edited.
	Priced feed.Kind = "prices"
)

const (
	// Agents write to their transcripts after their last hook, so a follower looks again after pauses that double.
	firstPause, lastPause = 100 * time.Millisecond, 15 * time.Second
	settlePatience        = 3 * time.Second
	readersAtOnce         = 4
)

// Usage accounts for the calls of all runs.
type Usage struct {
	db   *models.DB
	feed *feed.Feed
	dir  config.Dir

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	reading chan struct{}

	mu        sync.Mutex
	followers map[string]*follower
}

// Start follows runs from now on, and goes on with those that an earlier server left.
func Start(db *models.DB, changes *feed.Feed, dir config.Dir) (*Usage, error) {
	u := &Usage{db: db, feed: changes, dir: dir, followers: map[string]*follower{}, reading: make(chan struct{}, readersAtOnce)}
	listener := changes.Listen(feed.Topic{Kind: feed.Hook}, feed.Topic{Kind: feed.Turn}, feed.Topic{Kind: feed.Run})
	left, err := db.UnaccountedRuns()
	if err != nil {
		listener.Close()
		return nil, err
	}
	u.ctx, u.cancel = context.WithCancel(context.Background())
	u.workers.Go(func() {
		defer listener.Close()
		for _, id := range left {
			u.wake(id)
		}
		for {
			select {
			case <-u.ctx.Done():
				return
			case <-listener.C:
				for _, topic := range listener.Take() {
					u.wake(topic.ID)
				}
			}
		}
	})
	return u, nil
}

// Close stops all followers.
func (u *Usage) Close() {
	u.mu.Lock()
	u.cancel()
	u.mu.Unlock()
	u.workers.Wait()
}

// Settle has a run's sources looked at again. For a run that has ended it waits, briefly, until they are read.
func (u *Usage) Settle(run *models.Run) {
	if f := u.wake(run.ID); f != nil && !run.Active() {
		select {
		case <-f.stopped:
		case <-time.After(settlePatience):
		}
	}
}

func (u *Usage) wake(runID string) *follower {
	u.mu.Lock()
	defer u.mu.Unlock()
	f := u.followers[runID]
	if f == nil && u.ctx.Err() == nil {
		f = &follower{Usage: u, runID: runID, woken: make(chan struct{}, 1), stopped: make(chan struct{})}
		u.followers[runID] = f
		u.workers.Go(f.work)
	} else if f != nil && len(f.woken) == 0 {
		f.woken <- struct{}{}
	}
	return f
}

// work reads until the run is accounted for or has gone quiet. After a failure it starts again from what was committed.
func (f *follower) work() {
	defer close(f.stopped)
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		err := runner.Recover(f.step)
		switch {
		case f.ctx.Err() != nil:
			return
		case err != nil && !models.NotFound.Is(err):
			slog.Error("reading calls failed, and will be tried again", "run", f.runID, "error", err)
			f.state, pause = state{}, max(pause, time.Second)
		case err != nil, f.account == nil, f.account.Done, pause == lastPause && f.run.Active():
			if f.leave() {
				return
			}
		}
		if f.progressed {
			f.progressed, pause = false, firstPause
		}
		select {
		case <-f.ctx.Done():
		case <-time.After(pause):
		case <-f.woken:
			pause = firstPause
		}
	}
}

// leave takes the follower off the list, unless it has been woken since it last looked.
func (f *follower) leave() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.woken) > 0 {
		return false
	}
	delete(f.followers, f.runID)
	return true
}
