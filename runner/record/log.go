package record

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"viewport/models"
)

const (
	chunkBytes  = 512 << 10 // a commit starts once this much waits
	tailBytes   = 4 << 20   // recent events kept in memory, for readers that are a little behind
	quietBytes  = 64 << 10  // and what is left of them once the run falls quiet
	commitDelay = 500 * time.Millisecond
	retryDelay  = time.Second
)

// Log is the recording of an active run. One goroutine appends to it; any number read.
//
// What waits for a commit is still in the holder's spool, so delay loses nothing.
type Log struct {
	db    *models.DB
	runID string
	// report is told the outcome of each commit: the newest event now stored, or why storing fails.
	report func(committed int64, err error)

	committing sync.Mutex
	nudge      chan struct{}

	mu        sync.Mutex
	tail      []Event // ends with event last, and holds at least those after committed
	weight    int     // of tail
	pending   int     // weight of the events after committed
	last      int64
	committed int64
	commits   []commit // the latest ones
	closed    bool
	changed   chan struct{} // closed and replaced at each change
}

// commit is the weight of the events that were stored together after an event.
type commit struct {
	after  int64
	weight int
}

// NewLog continues a run's recording after its last committed event. The caller must run Commit.
func NewLog(db *models.DB, run *models.Run, report func(committed int64, err error)) *Log {
	return &Log{
		db: db, runID: run.ID, report: report, last: run.LastEvent, committed: run.LastEvent,
		nudge: make(chan struct{}, 1), changed: make(chan struct{}),
	}
}

// Append shows an event to readers and queues it for a commit. It waits while the database is far behind.
func (l *Log) Append(ctx context.Context, e Event) error {
	l.mu.Lock()
	l.pushLocked(e)
	first, full, overfull := l.pending == e.weight(), l.pending >= chunkBytes, l.pending >= tailBytes
	l.mu.Unlock()
	if overfull {
		return l.Flush(ctx)
	}
	if first || full {
		select {
		case l.nudge <- struct{}{}:
		default:
		}
	}
	return nil
}

// AppendWith commits an event and a change to the database together, and only then shows the event.
func (l *Log) AppendWith(ctx context.Context, e Event, change func(tx *models.DB) error) error {
	return l.flush(ctx, []Event{e}, change)
}

// Flush commits all that was appended. While the database fails it keeps trying.
func (l *Log) Flush(ctx context.Context) error {
	return l.flush(ctx, nil, func(*models.DB) error { return nil })
}

// FlushThrough is Flush, unless an event is already committed.
func (l *Log) FlushThrough(ctx context.Context, event int64) error {
	l.mu.Lock()
	stored := event <= l.committed
	l.mu.Unlock()
	if stored {
		return nil
	}
	return l.Flush(ctx)
}

// Commit commits batches until ctx ends. When the run falls quiet it frees the tail and sleeps.
func (l *Log) Commit(ctx context.Context) {
	due := time.After(commitDelay) // an earlier Commit may have left events waiting
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.nudge:
			if l.waiting() < chunkBytes {
				if due == nil {
					due = time.After(commitDelay)
				}
				continue
			}
		case <-due:
			if l.waiting() == 0 {
				due = nil
				l.mu.Lock()
				l.trimLocked(quietBytes)
				l.mu.Unlock()
				continue
			}
		}
		if l.Flush(ctx) != nil {
			return
		}
		due = time.After(commitDelay)
	}
}

func (l *Log) waiting() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pending
}

func (l *Log) flush(ctx context.Context, extra []Event, change func(tx *models.DB) error) error {
	l.committing.Lock()
	defer l.committing.Unlock()
	l.mu.Lock()
	events := slices.Concat(l.afterLocked(l.committed), extra)
	l.mu.Unlock()
	if len(events) == 0 {
		return nil
	}
	var chunks []*models.Chunk
	for rest := events; len(rest) > 0; {
		batch := prefix(rest, chunkBytes*2)
		chunks, rest = append(chunks, packChunk(l.runID, batch)), rest[len(batch):]
	}
	for err := l.store(chunks, change); err != nil; err = l.store(chunks, change) {
		l.report(0, err)
		select {
		case <-ctx.Done():
			return err
		case <-time.After(retryDelay):
		}
	}
	committed := events[len(events)-1].ID
	l.mu.Lock()
	for _, e := range extra {
		l.pushLocked(e)
	}
	weight := 0
	for _, e := range events {
		weight += e.weight()
	}
	l.commits = append(l.commits[max(len(l.commits)-64, 0):], commit{l.committed, weight})
	l.pending, l.committed = l.pending-weight, committed
	l.trimLocked(tailBytes)
	l.mu.Unlock()
	l.report(committed, nil)
	return nil
}

func (l *Log) store(chunks []*models.Chunk, change func(tx *models.DB) error) error {
	return l.db.Tx(func(tx *models.DB) error {
		for _, chunk := range chunks {
			chunk.ID = 0 // a failed attempt leaves its id behind
			if err := tx.AddChunk(chunk); err != nil {
				return err
			}
		}
		return change(tx)
	})
}

// Close tells readers that the run has ended.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.trimLocked(quietBytes)
	l.wakeLocked()
}

// Last gives the newest event's id.
func (l *Log) Last() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last
}

// Rate gives roughly how many bytes came within the last window, as far as memory holds them.
func (l *Log) Rate(window time.Duration) (bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	since := time.Now().Add(-window)
	for _, e := range slices.Backward(l.tail) {
		if e.At.Before(since) {
			break
		}
		bytes += e.weight()
	}
	return bytes
}

// Recent gives the event that is followed by about this many bytes, or as many as memory holds.
func (l *Log) Recent(bytes int) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	event := l.last
	for i := len(l.tail) - 1; i >= 0 && bytes > 0; i-- {
		bytes -= l.tail[i].weight()
		event--
	}
	return event
}

// Behind gives roughly how many bytes follow an event. It may overstate by one commit.
func (l *Log) Behind(event int64) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	behind := 0
	if l.holdsLocked(event) {
		for _, e := range l.afterLocked(event) {
			behind += e.weight()
		}
		return behind
	}
	behind = l.pending
	for _, c := range slices.Backward(l.commits) {
		if behind += c.weight; c.after <= event {
			return behind
		}
	}
	return math.MaxInt
}

func (l *Log) pushLocked(e Event) {
	l.tail = append(l.tail, e)
	l.weight += e.weight()
	l.pending += e.weight()
	l.last = e.ID
	l.wakeLocked()
}

func (l *Log) wakeLocked() {
	close(l.changed)
	l.changed = make(chan struct{})
}

// trimLocked drops old, committed events until the tail weighs no more than keep.
func (l *Log) trimLocked(keep int) {
	drop := 0
	for ; l.weight > keep && drop < len(l.tail) && l.tail[drop].ID <= l.committed; drop++ {
		l.weight -= l.tail[drop].weight()
	}
	if drop > 0 {
		l.tail = slices.Clone(l.tail[drop:]) // readers may still hold the old array
	}
}

// holdsLocked reports whether the tail has every event after the given one.
func (l *Log) holdsLocked(after int64) bool { return l.last-after <= int64(len(l.tail)) }

func (l *Log) afterLocked(after int64) []Event {
	return l.tail[len(l.tail)-int(max(l.last-after, 0)):]
}

// prefix gives the first events, at least one, that together weigh about limit.
func prefix(events []Event, limit int) []Event {
	for i, e := range events {
		if limit -= e.weight(); limit <= 0 {
			return events[: i+1 : i+1]
		}
	}
	return slices.Clip(events)
}
