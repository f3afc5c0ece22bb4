// Package analysis answers read-only SQL over a frozen copy of one run.
//
// A copy is made at the first query and kept until it is frozen anew, its run is deleted, newer copies
// take its place or the server ends. Its file has no name, so nothing is left of it after a crash.
// Each query runs in a child process that is given that file and can open no other.
package analysis

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/feed"
)

const (
	maxQuery = 64 << 10
	// At most this many children run at once, and a query waits only so long for its turn.
	maxChildren, queuePatience = 2, 2 * TimeLimit
)

// Console keeps the copies, and puts queries to them.
type Console struct {
	runner             *runner.Runner
	allow              func(*models.Run) error
	children, freezing *semaphore.Weighted

	mu     sync.Mutex
	copies []*held // the one used last comes last

	stop     context.CancelFunc
	watching sync.WaitGroup
}

// Answer is a query's result, with the copy that it came from.
type Answer struct {
	models.QueryResult
	DurationMS int64 `json:"durationMs"`
	Copy       *Copy `json:"copy"`
}

// State is what a run's console has at hand.
type State struct {
	Run      *models.Run           `json:"-"`
	Copy     *Copy                 `json:"copy"` // nil until one is frozen
	Tables   []models.CopyTable    `json:"tables"`
	Examples []models.ExampleQuery `json:"examples"`
	History  []models.PastQuery    `json:"history"`
}

// New starts a console. Allow says why a run may not be analysed, and is asked each time.
func New(r *runner.Runner, allow func(*models.Run) error) (*Console, error) {
	c := &Console{runner: r, allow: allow, children: semaphore.NewWeighted(maxChildren), freezing: semaphore.NewWeighted(1)}
	// A file has a name for an instant, and a server may have been killed in it.
	if err := errors.Join(os.RemoveAll(c.folder()), os.Mkdir(c.folder(), 0o700)); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	c.stop = stop
	changes := r.Feed.Listen(feed.Topic{Kind: feed.Run})
	c.watching.Go(func() { c.watch(ctx, changes) })
	return c, nil
}

// Close drops all copies.
func (c *Console) Close() {
	c.stop()
	c.watching.Wait()
	c.drop(func(*held) bool { return true })
}

func (c *Console) folder() string { return c.runner.Config.Dir.Join("analysis") }

func (c *Console) allowed(runID string) (*models.Run, error) {
	run, err := c.runner.DB.Run(runID)
	if err != nil {
		return nil, err
	}
	return run, c.allow(run)
}

// State describes a run's console. It freezes nothing.
func (c *Console) State(runID string) (*State, error) {
	run, err := c.allowed(runID)
	if err != nil {
		return nil, err
	}
	history, err := c.runner.DB.PastQueries(runID)
	return &State{Run: run, Copy: c.described(run), Tables: models.CopyTables(), Examples: models.ExampleQueries(), History: history}, err
}

// Freeze replaces a run's copy with one of the present.
func (c *Console) Freeze(ctx context.Context, runID string) (*Copy, error) {
	run, err := c.allowed(runID)
	if err != nil {
		return nil, err
	}
	frozen, err := c.open(ctx, run, time.Now())
	if err != nil {
		return nil, err
	}
	return frozen.Copy, frozen.file.Close()
}

// Ask puts a query to a run's copy, freezing one if there is none, and adds it to the history.
func (c *Console) Ask(ctx context.Context, runID, query string) (*Answer, error) {
	run, err := c.allowed(runID)
	if err != nil {
		return nil, err
	}
	if query = strings.TrimSpace(query); query == "" {
		return nil, models.Invalid.Errorf("bad_query", "There is no query. Try SELECT * FROM lines.")
	}
	if len(query) > maxQuery {
		return nil, models.TooLarge.Errorf("too_large", "A query may hold at most %d kB.", maxQuery>>10)
	}
	answer, err := c.answer(ctx, run, query)
	past := models.PastQuery{RunID: runID, Query: query, At: models.Now()}
	if models.Invalid.Is(err) {
		past.Problem = models.Optional(err.Error())
	} else if err != nil {
		return nil, err
	}
	return answer, errors.Join(err, c.runner.DB.RememberQuery(past))
}

func (c *Console) answer(ctx context.Context, run *models.Run, query string) (*Answer, error) {
	frozen, err := c.open(ctx, run, time.Time{})
	if err != nil {
		return nil, err
	}
	defer frozen.file.Close()
	queued, cancel := context.WithTimeout(ctx, queuePatience)
	defer cancel()
	if c.children.Acquire(queued, 1) != nil {
		return nil, models.TooMany.Errorf("busy", "Other queries are running, at most %d at a time. Try again in a moment.", maxChildren)
	}
	defer c.children.Release(1)
	start := time.Now()
	result, err := askChild(ctx, c.runner.Executable, frozen.file, query)
	if err != nil {
		return nil, err
	}
	return &Answer{QueryResult: *result, DurationMS: time.Since(start).Milliseconds(), Copy: frozen.Copy}, nil
}
