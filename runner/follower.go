package runner

import (
	"context"
	"errors"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/record"
	"viewport/runner/screen"
)

const (
	checkpointBytes = 1 << 20
	blockBytes      = 256 << 10
	// A run that prints floodBytes within floodWindow is flooding.
	floodBytes  = 1 << 20
	floodWindow = 100 * time.Millisecond
)

// follower plays a run's log onto a screen, and stores checkpoints and readable lines as it goes.
// Both are stored together, so after a restart it goes on from the last checkpoint with no line doubled.
type follower struct {
	runner *Runner
	live   *liveRun
	ready  chan struct{} // closed once the checkpoint is loaded
	done   chan struct{}
	wanted atomic.Int32 // callers waiting for it to catch up

	mu      sync.Mutex
	screen  *screen.Screen
	at      record.Event    // the last event played, without its data
	unsaved int             // bytes played since the last checkpoint
	blocks  []*record.Block // lines finished since the last checkpoint
	moved   chan struct{}   // closed and replaced when at moves
	queries queryOwner
}

func newFollower(r *Runner, live *liveRun, launch *Launch) *follower {
	f := &follower{runner: r, live: live, ready: make(chan struct{}), done: make(chan struct{}), moved: make(chan struct{})}
	f.screen = newScreen(live.run)
	if launch == nil {
		f.queries.answeredUntil = time.Now()
	} else if launch.Viewer != "" {
		f.queries.expectedUntil = time.Now().Add(staleAfter)
	}
	return f
}

func newScreen(run *models.Run) *screen.Screen {
	return screen.New(screen.Options{Cols: defaultCols, Rows: defaultRows, NewlineMode: run.Runner == models.RunnerPipe})
}

// loadScreen gives a run's screen at its last checkpoint up to an event, and the event that it has reached.
func loadScreen(db *models.DB, run *models.Run, event int64) (*screen.Screen, record.Event, error) {
	checkpoint, err := db.CheckpointBefore(run.ID, event)
	if models.NotFound.Is(err) {
		return newScreen(run), record.Event{At: run.StartedAt}, nil
	}
	if err != nil {
		return nil, record.Event{}, err
	}
	state, err := record.Decompress(checkpoint.Data)
	if err != nil {
		return nil, record.Event{}, err
	}
	restored, err := screen.Restore(state)
	return restored, record.Event{ID: checkpoint.EventID, At: checkpoint.At}, err
}

// play applies an event to a screen, and gives what a terminal would answer.
func play(s *screen.Screen, e record.Event) (replies []byte) {
	if e.Type == record.Resize {
		size := record.Decode[record.Size](e)
		s.Resize(e.ID, e.At, size.Cols, size.Rows)
	}
	if !e.Printed() {
		return nil
	}
	return s.Write(e.ID, e.At, e.Data)
}

func (f *follower) follow(ctx context.Context) error {
	defer close(f.done)
	restored, at, err := loadScreen(f.runner.DB, f.live.run, math.MaxInt64)
	if err == nil {
		f.screen, f.at = restored, at
	}
	close(f.ready)
	if err != nil {
		return err
	}
	reader := record.NewReader(f.runner.DB, f.live.run.ID, f.live.log, at.ID)
	for {
		events, err := reader.Next(ctx)
		if errors.Is(err, io.EOF) {
			return f.save(ctx, true)
		}
		if err != nil {
			return err
		}
		for _, e := range events {
			f.apply(e)
		}
		f.runner.Feed.Publish(feed.Screen, f.live.run.ID)
		if f.unsaved >= checkpointBytes {
			if err := f.save(ctx, false); err != nil {
				return err
			}
		}
		f.giveWay(ctx)
	}
}

func (f *follower) apply(e record.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	replies := play(f.screen, e)
	if len(replies) > 0 && f.live.active() && !f.live.run.PipedInput && f.queries.emulatorAnswers(e) {
		_ = f.live.conn.Load().Answer(replies) // a program that cannot take its answer times out, as on any terminal
	}
	f.blocks = addLines(f.blocks, f.screen.TakeLines())
	f.unsaved += len(e.Data)
	f.at = record.Event{ID: e.ID, At: e.At}
	close(f.moved)
	f.moved = make(chan struct{})
}

func addLines(blocks []*record.Block, lines []screen.Line) []*record.Block {
	for _, line := range lines {
		if len(blocks) == 0 || len(blocks[len(blocks)-1].Text) >= blockBytes {
			blocks = append(blocks, &record.Block{})
		}
		blocks[len(blocks)-1].Add(line.Number, line.Event, line.At, line.Text)
	}
	return blocks
}

// giveWay leaves the processor to the command and its recorder during a flood, unless someone needs the screen.
func (f *follower) giveWay(ctx context.Context) {
	if f.wanted.Load() > 0 || !f.live.active() || f.live.log.Rate(floodWindow) < floodBytes {
		return
	}
	select {
	case <-time.After(floodWindow):
	case <-f.live.ended:
	case <-ctx.Done():
	}
}

// save stores a checkpoint with the lines before it and their index. A failure leaves them in memory for the next try.
func (f *follower) save(ctx context.Context, final bool) error {
	// A checkpoint must never be ahead of the stored recording.
	if err := f.live.log.FlushThrough(ctx, f.at.ID); err != nil {
		return err
	}
	id := f.live.run.ID
	// Only this goroutine changes the blocks, so it packs and stores them while others go on reading.
	blocks := f.blocks
	var state []byte
	f.withLock(func() {
		if state = f.screen.Checkpoint(); final {
			blocks = f.unstoredLocked()
		}
	})
	packed, entries := make([]*models.LineBlock, len(blocks)), make([]*models.SearchEntry, len(blocks))
	for i, block := range blocks {
		packed[i], entries[i] = block.Pack(id), block.TerminalEntry(f.live.run.Seq)
	}
	checkpoint := &models.Checkpoint{RunID: id, EventID: f.at.ID, At: f.at.At, Data: record.Compress(state)}
	err := f.runner.DB.Tx(func(tx *models.DB) error {
		for _, block := range packed {
			if err := tx.AddLineBlock(block); err != nil {
				return err
			}
		}
		if err := tx.AddSearchEntries(entries...); err != nil {
			return err
		}
		if err := tx.AddCheckpoint(checkpoint); err != nil || !final {
			return err
		}
		return tx.UpdateRun(id, models.Run{ScreenDone: true}, "ScreenDone")
	})
	if f.unsaved = 0; err == nil {
		f.withLock(func() { f.blocks = nil })
	}
	if final {
		return err
	}
	return nil
}

// unstoredLocked copies the lines that the database lacks, those still on the screen included.
func (f *follower) unstoredLocked() []*record.Block {
	blocks := make([]*record.Block, len(f.blocks))
	for i, block := range f.blocks {
		blocks[i] = block.Clone()
	}
	return addLines(blocks, f.screen.PendingLines())
}

// catchUp waits until the screen has reached an event, or can go no further.
func (f *follower) catchUp(ctx context.Context, event int64) error {
	f.wanted.Add(1)
	defer f.wanted.Add(-1)
	<-f.ready
	for {
		f.mu.Lock()
		reached, moved := f.at.ID >= event, f.moved
		f.mu.Unlock()
		if reached {
			return nil
		}
		select {
		case <-moved:
		case <-f.done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
