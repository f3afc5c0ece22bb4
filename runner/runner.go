// Package runner starts, supervises and records runs.
//
// A holder process owns each run's terminal, so runs outlive the server. For each active run the
// Runner has a recorder, which moves the holder's frames into the run's log, and a follower, which
// plays that log onto a screen at its own pace. Nothing that reads a run can slow its command.
package runner

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/creack/pty"

	"viewport/models"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/runner/hold"
	"viewport/runner/record"
)

// Options are what a Runner depends on.
type Options struct {
	DB     *models.DB
	Feed   *feed.Feed
	Config *config.Config
	Key    config.Key
	// Executable is this program, which also serves as the holder and the hook.
	Executable string
	// URL is where a run's processes reach the server.
	URL string
	// Prepare is called when a run is stored and its command is about to start.
	Prepare func(ctx context.Context, run *models.Run) error
	// Forget is called before a run is deleted.
	Forget func(ctx context.Context, run *models.Run) error
}

// Runner supervises the runs of one data folder.
type Runner struct {
	Options
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	admitting sync.Mutex // makes counting the runs and adding one a single step
	following sync.Mutex // so that a session gets one run
	mu        sync.Mutex
	live      map[string]*liveRun
	starting  map[string]chan struct{} // by run; closed once it is in live, or has failed
	launching sync.Map                 // the same, from the moment that the run is stored
}

// liveRun is a run that is active, or whose screen is still catching up.
type liveRun struct {
	run      *models.Run               // as it was when the server took it on
	conn     atomic.Pointer[hold.Conn] // nil if the run had ended by then
	log      *record.Log
	follower *follower
	ended    chan struct{} // closed once the last event is committed
	stop     context.CancelFunc
	stopped  chan struct{}

	sizing sync.Mutex
	size   record.Size
	typist string // the viewer who typed last, and so owns the size

	mu      sync.Mutex
	trouble string // why the recording is held up, while it is
}

// New makes a Runner. Set Prepare and Forget before starting or deleting a run.
func New(options Options) *Runner {
	r := &Runner{Options: options, live: map[string]*liveRun{}, starting: map[string]chan struct{}{}}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// Adopt takes on the runs that an earlier server left, and clears away the folders of finished ones.
func (r *Runner) Adopt() error {
	runs, err := r.DB.UnfinishedRuns()
	if err != nil {
		return err
	}
	for i := range runs {
		r.supervise(&runs[i], nil)
	}
	return r.sweep()
}

// Close stops recording. Active runs go on under their holders.
func (r *Runner) Close() {
	r.cancel()
	r.workers.Wait()
}

// supervise starts a run's recorder and follower. Launch is nil for an adopted run.
func (r *Runner) supervise(run *models.Run, launch *Launch) {
	ctx, stop := context.WithCancel(r.ctx)
	live := &liveRun{run: run, ended: make(chan struct{}), stop: stop, stopped: make(chan struct{})}
	live.log = record.NewLog(r.DB, run, func(committed int64, err error) { r.committed(live, committed, err) })
	live.follower = newFollower(r, live, launch)
	if launch != nil {
		live.typist, live.size = launch.Viewer, launch.Size
	}
	var unreachable error
	if run.Active() {
		unreachable = r.connect(live)
	}
	r.mu.Lock()
	r.live[run.ID] = live
	r.mu.Unlock()
	r.endStart(run.ID)
	r.workers.Go(func() {
		var parts sync.WaitGroup
		parts.Go(func() { Contain("record", run.ID, func() error { return r.record(ctx, live, unreachable) }) })
		parts.Go(func() { Contain("follow", run.ID, func() error { return live.follower.follow(ctx) }) })
		parts.Wait()
		stop()
		r.mu.Lock()
		delete(r.live, run.ID)
		r.mu.Unlock()
		close(live.stopped)
	})
}

func (r *Runner) findLive(id string) *liveRun {
	r.mu.Lock()
	defer r.mu.Unlock()
	if started := r.starting[id]; started != nil {
		r.mu.Unlock()
		<-started
		r.mu.Lock()
	}
	return r.live[id]
}

// Kind says how commands are connected by default: by a PTY, if this machine has one to give.
func (r *Runner) Kind() string {
	master, slave, err := pty.Open()
	if err != nil {
		return models.RunnerPipe
	}
	master.Close()
	slave.Close()
	return models.RunnerPTY
}

// Contain runs one part of one run's pipeline and logs its failure, so that a panic ends that part alone.
func Contain(part, runID string, work func() error) {
	if err := Recover(work); err != nil && !isCancelled(err) {
		slog.Error(part+" failed", "run", runID, "error", err)
	}
}

// Recover runs work, and turns its panic into an error.
func Recover(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
