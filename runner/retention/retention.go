// Package retention deletes old runs, by the limits in config.json. With none set it deletes nothing.
//
// It never takes a run that is active or has a pin, nor one whose worktree holds work that is saved nowhere else.
package retention

import (
	"context"
	"io/fs"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/config"
	"viewport/runner/feed"
)

// Changed is published when the limits change.
const Changed feed.Kind = "retention"

const (
	interval = time.Minute
	// grace lets whoever waits for a run read its end before a limit on count or size takes it.
	grace = 10 * time.Second
)

// Keeper applies the limits.
type Keeper struct {
	runner   *runner.Runner
	sweeping sync.Mutex
	cancel   context.CancelFunc
	stopped  chan struct{}
}

// Start applies the limits now and every minute. The caller must Close the Keeper.
func Start(runs *runner.Runner) *Keeper {
	ctx, cancel := context.WithCancel(context.Background())
	k := &Keeper{runner: runs, cancel: cancel, stopped: make(chan struct{})}
	go func() {
		defer close(k.stopped)
		for ctx.Err() == nil {
			runner.Contain("retention", "", func() error { return k.sweep(ctx, grace) })
			select {
			case <-time.After(interval):
			case <-ctx.Done():
			}
		}
	}()
	return k
}

// Close stops the Keeper.
func (k *Keeper) Close() {
	k.cancel()
	<-k.stopped
}

// Limits reads the limits afresh.
func (k *Keeper) Limits() (config.Retention, error) {
	saved, err := k.runner.Config.Dir.Saved()
	if err != nil {
		return config.Retention{}, models.Conflict.Errorf("bad_config", "Retention is off until config.json can be read: %v.", err)
	}
	return saved.Retention, nil
}

// Set stores the limits, and applies them at once.
func (k *Keeper) Set(ctx context.Context, limits config.Retention) error {
	if !(limits.MaxAgeDays >= 0) || limits.MaxRuns < 0 || limits.MaxMegabytes < 0 {
		return models.Invalid.Errorf("bad_limit", "A limit cannot be negative. Use 0 to turn it off.")
	}
	err := k.runner.Config.Dir.Change(func(c *config.Config) error {
		c.Retention = limits
		return nil
	})
	if err != nil {
		return models.Conflict.Errorf("bad_config", "The limits were not saved: %v.", err)
	}
	defer k.runner.Feed.Publish(Changed, "")
	return k.sweep(ctx, 0)
}

// sweep deletes runs, from the one that ended first, until every limit is met.
func (k *Keeper) sweep(ctx context.Context, grace time.Duration) error {
	k.sweeping.Lock()
	defer k.sweeping.Unlock()
	limits, err := k.Limits()
	if err != nil || limits == (config.Retention{}) {
		return err
	}
	runs, err := k.runner.DB.ExpendableRuns()
	if err != nil {
		return err
	}
	for i, run := range runs {
		age := time.Since(*run.EndedAt)
		over := limits.MaxAgeDays > 0 && age.Hours() > 24*limits.MaxAgeDays || limits.MaxRuns > 0 && len(runs)-i > limits.MaxRuns
		if !over && limits.MaxMegabytes > 0 {
			use, err := k.DiskUse()
			if err != nil {
				return err
			}
			over = float64(use.Total)/1e6 > float64(limits.MaxMegabytes)
		}
		if !over || age < grace || ctx.Err() != nil {
			break
		}
		if pins, err := k.runner.DB.CountPins(run.ID); err != nil || pins > 0 { // pinned since the list was made
			continue
		}
		if err := k.runner.Delete(ctx, run.ID); err == nil {
			slog.Info("retention deleted a run", "run", run.ID)
		} else if !models.Conflict.Is(err) && !models.NotFound.Is(err) {
			slog.Error("retention could not delete a run", "run", run.ID, "error", err)
		}
	}
	return ctx.Err()
}

// DiskUse is the bytes that the records of runs take. Worktrees, which hold the user's own files, are not counted.
type DiskUse struct {
	Database  int64 `json:"database"`
	Snapshots int64 `json:"snapshots"`
	Artifacts int64 `json:"artifacts"`
	Total     int64 `json:"total"`
}

// DiskUse measures the data folder.
func (k *Keeper) DiskUse() (use DiskUse, err error) {
	use.Database, err = k.runner.DB.Size()
	use.Snapshots, use.Artifacts = k.folderSize("workspaces"), k.folderSize("artifacts")
	use.Total = use.Database + use.Snapshots + use.Artifacts
	return use, err
}

// folderSize passes over what is missing, since runs come and go while it counts.
func (k *Keeper) folderSize(name string) (size int64) {
	_ = filepath.WalkDir(k.runner.Config.Dir.Join(name), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
