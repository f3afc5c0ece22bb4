package record

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"viewport/models"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	m.Run()
}

func openDB(t *testing.T) *models.DB {
	db, err := models.Open(filepath.Join(t.TempDir(), "test.sqlite"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func readAll(reader *Reader) (all []Event, err error) {
	for {
		events, err := reader.Next(context.Background())
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return all, err
		}
		all = append(all, events...)
	}
}

func sameEvents(a, b []Event) bool {
	return slices.EqualFunc(a, b, func(a, b Event) bool {
		return a.ID == b.ID && a.At.Equal(b.At) && a.Type == b.Type && bytes.Equal(a.Data, b.Data)
	})
}

// Whenever a reader starts, and whatever was committed or trimmed by then, it gets each later event once.
func TestReadersGetEveryEventOnce(t *testing.T) {
	db, runs := openDB(t), 0
	rapid.Check(t, func(t *rapid.T) {
		runs++
		run := &models.Run{ID: fmt.Sprint(runs), EnvKeys: []string{}}
		if err := db.CreateRun(run); err != nil {
			t.Fatal(err)
		}
		log, ctx := NewLog(db, run, func(int64, error) {}), context.Background()
		events := make([]Event, rapid.IntRange(1, 25).Draw(t, "events"))
		for i := range events {
			size := rapid.SampledFrom([]int{1, 30, 5000, 600_000}).Draw(t, "size")
			events[i] = Event{ID: int64(i + 1), At: time.UnixMicro(int64(i)), Type: Output, Data: bytes.Repeat([]byte{byte(i)}, size)}
		}
		var readers sync.WaitGroup
		for i, e := range events {
			var err error
			switch rapid.IntRange(0, 5).Draw(t, "step") {
			case 0:
				err = log.AppendWith(ctx, e, func(*models.DB) error { return nil })
			case 1:
				err = errors.Join(log.Append(ctx, e), log.Flush(ctx))
			case 2:
				after := rapid.IntRange(0, i).Draw(t, "after")
				readers.Go(func() {
					if got, err := readAll(NewReader(db, run.ID, log, int64(after))); err != nil || !sameEvents(got, events[after:]) {
						t.Errorf("after %d of %d: got %d events, and %v", after, len(events), len(got), err)
					}
				})
				fallthrough
			default:
				err = log.Append(ctx, e)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if err := log.Flush(ctx); err != nil {
			t.Fatal(err)
		}
		log.Close()
		readers.Wait()
		if stored, err := readAll(NewReader(db, run.ID, nil, 0)); err != nil || !sameEvents(stored, events) {
			t.Errorf("the database has %d of %d events, and %v", len(stored), len(events), err)
		}
	})
}

func TestAFailedCommitShowsNothingAndIsTriedAgain(t *testing.T) {
	db, run := openDB(t), &models.Run{ID: "run", EnvKeys: []string{}}
	if err := db.CreateRun(run); err != nil {
		t.Fatal(err)
	}
	var log *Log
	var reports []string
	log = NewLog(db, run, func(committed int64, err error) { reports = append(reports, fmt.Sprint(committed, err, log.Last())) })
	err := log.AppendWith(t.Context(), Event{ID: 1, Type: Hook}, func(*models.DB) error {
		if len(reports) == 0 {
			return errors.New("disk full")
		}
		return nil
	})
	stored, _ := readAll(NewReader(db, run.ID, nil, 0))
	if diff := cmp.Diff([]string{"0 disk full 0", "1 <nil> 1"}, reports); diff != "" || err != nil || len(stored) != 1 {
		t.Errorf("%d stored, error %v, reports %s", len(stored), err, diff)
	}
}

func TestADamagedChunkIsNamed(t *testing.T) {
	chunk := packChunk("run", []Event{{ID: 4, Type: Output, Data: []byte("some output")}, {ID: 5, Type: Hook}})
	chunk.Data[len(chunk.Data)/2] ^= 1
	if _, err := unpackChunk(chunk); err == nil || !strings.Contains(err.Error(), "Events 4 to 5") {
		t.Errorf("got %v", err)
	}
}

func TestEventsSurviveAStream(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Event{ID: rapid.Int64().Draw(t, "id"), At: time.UnixMicro(5), Type: Stderr, Data: rapid.SliceOf(rapid.Byte()).Draw(t, "data")}
		encoded := append(want.AppendHeader(nil), want.Data...)
		if got, err := ReadEvent(bufio.NewReader(bytes.NewReader(encoded)), nil); err != nil || !sameEvents([]Event{got}, []Event{want}) {
			t.Errorf("got %v, %v", got, err)
		}
		if _, err := ReadEvent(bufio.NewReader(bytes.NewReader(encoded[:len(encoded)-1])), nil); err == nil {
			t.Error("a torn event was read")
		}
	})
}

// The recorder starts Commit anew each time that it reaches its holder again.
func TestCommitTakesUpWhatAnEarlierOneLeft(t *testing.T) {
	db, run := openDB(t), &models.Run{ID: "run", EnvKeys: []string{}}
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
	defer stop()
	var committed int64
	log := NewLog(db, run, func(event int64, _ error) {
		committed = event
		stop()
	})
	if err := errors.Join(db.CreateRun(run), log.Append(ctx, Event{ID: 1, Type: Output, Data: []byte("x")})); err != nil {
		t.Fatal(err)
	}
	<-log.nudge
	if log.Commit(ctx); committed != 1 {
		t.Error("the event was never committed")
	}
}
