// Package search finds literal text, in any letter case, in all that runs have said and changed.
//
// Text is kept in pieces, each with a filter (see package record). A search reads the filters and unpacks only
// the pieces that pass, so it misses nothing and reports only true matches. Hits come from the newest run down;
// in each run, its transcript comes last, in order.
package search

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"viewport/models"
	"viewport/runner/record"
)

const (
	// livePatience is how long one search waits, in all, for the screens of active runs to reach the present.
	livePatience = 300 * time.Millisecond
	maxBatch     = 64
)

// Query is what to find.
type Query struct {
	Text   string
	Runs   models.RunFilter
	Cursor string // from the last Result
	Limit  int
}

// Result is a page of hits.
type Result struct {
	Hits       []Hit           `json:"hits"`
	NextCursor models.Optional `json:"nextCursor"`
	// Behind says that a run prints faster than it is read, so its newest output was not searched.
	Behind bool `json:"behind"`
}

// position is that of a hit. Entry is 0 in a transcript, whose lines keep their numbers when they are stored.
type position struct {
	runSeq, entry, line int64
}

// place gives the place just before the entry that holds what follows the position.
func (p position) place() models.EntryPlace {
	if p.entry == 0 && p.line > 0 {
		return models.EntryPlace{RunSeq: p.runSeq, LastLine: p.line + 1}
	}
	return models.EntryPlace{RunSeq: p.runSeq, ID: p.entry - 1}
}

// finder is one search under way.
type finder struct {
	db     *models.DB
	query  Query
	folded []byte
	probe  record.Probe
	last   position // of the newest hit, or the cursor
	hits   []Hit    // one more than the limit shows that there are more
}

// Find gives a page of the lines that hold a text.
func (x *Index) Find(ctx context.Context, query Query) (result Result, err error) {
	f, err := x.newFinder(query)
	if err != nil {
		return result, err
	}
	lowest := int64(0)
	if query.Runs.ID != "" {
		run, err := x.db.Run(query.Runs.ID)
		if err != nil {
			return result, err
		}
		if lowest = run.Seq; f.last.runSeq > run.Seq {
			f.last = position{runSeq: run.Seq}
		}
	}
	live, err := x.db.RunsBeingRead(query.Runs)
	if err != nil {
		return result, err
	}
	patience, cancel := context.WithTimeout(ctx, livePatience)
	defer cancel()
	after := f.last.place()
	for _, run := range live {
		if run.Seq > after.RunSeq || f.full() {
			continue
		}
		// The unstored lines are taken first, so that any which are stored meanwhile are not missed.
		text, current := x.runner.Lines(patience, run.ID)
		result.Behind = result.Behind || !current
		if err := f.scan(ctx, after, run.Seq); err != nil {
			return result, err
		}
		for _, block := range text.Unstored {
			f.add(f.match(&models.FoundEntry{RunID: run.ID, SearchEntry: models.SearchEntry{RunSeq: run.Seq, Kind: models.TerminalText}}, block))
		}
		after = position{runSeq: run.Seq - 1}.place()
	}
	if err := f.scan(ctx, after, lowest); err != nil {
		return result, err
	}
	if result.Hits = f.hits; f.full() {
		result.Hits = f.hits[:query.Limit]
		at := result.Hits[query.Limit-1].position
		result.NextCursor = models.Optional(fmt.Sprintf("%d.%d.%d", at.runSeq, at.entry, at.line))
	}
	return result, nil
}

func (x *Index) newFinder(query Query) (*finder, error) {
	if query.Text == "" || strings.Contains(query.Text, "\n") || !utf8.ValidString(query.Text) {
		return nil, models.Invalid.Errorf("bad_query", "The query q must be one line of UTF-8 text, and not empty.")
	}
	f := &finder{db: x.db, query: query, folded: record.Fold(nil, []byte(query.Text)), last: position{runSeq: math.MaxInt64}, hits: []Hit{}}
	f.probe = record.NewProbe(f.folded)
	if query.Cursor == "" {
		return f, nil
	}
	if _, err := fmt.Sscanf(query.Cursor, "%d.%d.%d", &f.last.runSeq, &f.last.entry, &f.last.line); err != nil {
		return nil, models.Invalid.Errorf("bad_cursor", "The cursor %q is no nextCursor of a search.", query.Cursor)
	}
	return f, nil
}

func (f *finder) full() bool { return len(f.hits) > f.query.Limit }

// scan searches the stored entries after a place, down to a run. Batches start small, since a common text fills a page at once.
func (f *finder) scan(ctx context.Context, after models.EntryPlace, lowestSeq int64) error {
	for size := 1; !f.full(); size = min(size*4, maxBatch) {
		var passed []int64
		err := f.db.ScanFilters(ctx, f.query.Runs, after, lowestSeq, func(place models.EntryPlace, filter []byte) bool {
			if after = place; f.probe.Passes(filter) {
				passed = append(passed, place.ID)
			}
			return len(passed) < size
		})
		if err == nil {
			err = f.read(ctx, passed)
		}
		if err != nil || len(passed) < size {
			return err
		}
	}
	return nil
}

func (f *finder) read(ctx context.Context, entries []int64) error {
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	found := make([][]Hit, len(entries))
	for i, id := range entries {
		readers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			entry, err := f.db.SearchEntry(id)
			if models.NotFound.Is(err) {
				return nil // deleted since its filter was read
			}
			if err != nil {
				return err
			}
			block, err := record.UnpackEntry(entry)
			if err == nil {
				found[i] = f.match(entry, block)
			}
			return err
		})
	}
	err := readers.Wait()
	for _, hits := range found {
		f.add(hits)
	}
	return err
}

func (f *finder) add(hits []Hit) {
	if hits = hits[:min(len(hits), f.query.Limit+1-len(f.hits))]; len(hits) > 0 {
		f.hits, f.last = append(f.hits, hits...), hits[len(hits)-1].position
	}
}
