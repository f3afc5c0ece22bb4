package record

import (
	"context"
	"io"
	"iter"

	"viewport/models"
)

const batchBytes = 256 << 10

// Reader reads a run's events in order. Events are shared, and must not be changed.
type Reader struct {
	db     *models.DB
	runID  string
	log    *Log
	after  int64
	loaded []Event
}

// NewReader reads the events that follow after. Log is nil for a run that has ended.
func NewReader(db *models.DB, runID string, log *Log, after int64) *Reader {
	return &Reader{db: db, runID: runID, log: log, after: after}
}

// After gives the id of the last event that was read.
func (r *Reader) After() int64 { return r.after }

// Next gives the next events, waiting for some if the run is active. It returns io.EOF at the run's end.
func (r *Reader) Next(ctx context.Context) ([]Event, error) {
	for len(r.loaded) == 0 {
		if err := r.load(ctx); err != nil {
			return nil, err
		}
	}
	events := prefix(r.loaded, batchBytes)
	r.loaded, r.after = r.loaded[len(events):], events[len(events)-1].ID
	if len(r.loaded) == 0 {
		r.loaded = nil // lets the batch go while the reader waits
	}
	return events, nil
}

// Through yields the events up to and including last, which must exist.
func (r *Reader) Through(ctx context.Context, last int64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for r.after < last {
			events, err := r.Next(ctx)
			if err != nil {
				yield(Event{}, err)
				return
			}
			for _, e := range events {
				if e.ID > last || !yield(e, nil) {
					return
				}
			}
		}
	}
}

func (r *Reader) load(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if r.log == nil {
		return r.loadChunk()
	}
	r.log.mu.Lock()
	if !r.log.holdsLocked(r.after) {
		r.log.mu.Unlock()
		return r.loadChunk()
	}
	r.loaded = r.log.afterLocked(r.after)
	closed, changed := r.log.closed, r.log.changed
	r.log.mu.Unlock()
	if len(r.loaded) > 0 {
		return nil
	}
	if closed {
		return io.EOF
	}
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *Reader) loadChunk() error {
	chunk, err := r.db.ChunkAfter(r.runID, r.after)
	if models.NotFound.Is(err) {
		return io.EOF
	}
	if err != nil {
		return err
	}
	events, err := unpackChunk(chunk)
	if err != nil {
		return err
	}
	r.loaded = events[max(r.after+1-chunk.FirstEvent, 0):]
	return nil
}
