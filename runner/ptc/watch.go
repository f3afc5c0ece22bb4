package ptc

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"viewport/runner"
)

// settleDelay merges the writes of one trace into one reading.
const settleDelay = 150 * time.Millisecond

// watch is the watcher of one round: it is made afresh for each scan, since folders come and go.
type watch struct {
	*fsnotify.Watcher
	wanted []string // project files, manifests and folders of traces, whether or not they are there
}

func (p *Projects) follow(ctx context.Context) {
	var done chan struct{}
	for ctx.Err() == nil {
		w := &watch{}
		runner.Contain("read traces", "", func() error { return p.scan(ctx, w) })
		p.runner.Feed.Publish(Changed, "")
		if done != nil {
			close(done)
		}
		done = w.wait(ctx, p.scans)
	}
}

// scan watches before it looks, so that nothing falls between.
func (p *Projects) scan(ctx context.Context, w *watch) error {
	paths, err := p.paths()
	troubles := map[string]string{}
	for _, path := range paths {
		failure := w.add(path)
		if project := p.open(path); project.Problem == "" {
			failure = errors.Join(failure, w.add(string(project.Manifest)))
			if project.Traces != "" {
				failure = errors.Join(failure, w.add(string(project.Traces)+"/"), p.readTraces(ctx, project))
			}
		}
		if failure != nil && ctx.Err() == nil {
			troubles[path] = fmt.Sprintf("Its traces cannot all be followed: %.300v.", failure)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !maps.Equal(troubles, p.troubles) && len(troubles) > 0 {
		slog.Warn("PtcRunner projects", "troubles", troubles)
	}
	p.troubles = troubles
	return err
}

// add watches a file, or the inside of a path that ends in a slash, through the nearest folder that exists.
func (w *watch) add(path string) (err error) {
	if w.Watcher == nil {
		if w.Watcher, err = fsnotify.NewWatcher(); err != nil {
			return err
		}
	}
	w.wanted = append(w.wanted, path)
	return w.addFolder(filepath.Dir(path))
}

func (w *watch) addFolder(folder string) error {
	absent := func(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }
	err := w.Add(folder)
	if !absent(err) || folder == filepath.Dir(folder) {
		return err
	}
	if err := w.addFolder(filepath.Dir(folder)); err != nil {
		return err
	}
	// It may have appeared before its parent was watched.
	if err := w.Add(folder); !absent(err) {
		return err
	}
	return nil
}

func (w *watch) concerns(changed string) bool {
	return slices.ContainsFunc(w.wanted, func(path string) bool {
		return path == changed || strings.HasPrefix(path, changed+"/") || path == filepath.Dir(changed)+"/"
	})
}

// wait ends the round when there is reason to scan again, and gives the request if that was one.
func (w *watch) wait(ctx context.Context, requests chan chan struct{}) chan struct{} {
	var changes chan fsnotify.Event
	var failures chan error
	if w.Watcher != nil {
		defer w.Close()
		changes, failures = w.Events, w.Errors
	}
	var due <-chan time.Time
	for {
		select {
		case change := <-changes:
			if due != nil || !w.concerns(change.Name) {
				continue
			}
		case err := <-failures:
			if err != nil {
				slog.Warn("changes to traces were missed, so all are looked at again", "error", err)
			}
		case done := <-requests:
			return done
		case <-due:
			return nil
		case <-ctx.Done():
			return nil
		}
		due = time.After(settleDelay)
	}
}
