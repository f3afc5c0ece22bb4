package record

import (
	"sync"

	"github.com/klauspost/compress/zstd"

	"viewport/models"
)

// The options are constant, so making a coder cannot fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2),
			zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil)
		return d
	})
	scratch = sync.Pool{New: func() any { return new([]byte) }}
)

// Compress packs data for storage.
func Compress(data []byte) []byte { return encoder().EncodeAll(data, make([]byte, 0, len(data)/3)) }

// Decompress reverses Compress, checking the checksum.
func Decompress(data []byte) ([]byte, error) { return decoder().DecodeAll(data, nil) }

func packChunk(runID string, events []Event) *models.Chunk {
	raw := scratch.Get().(*[]byte)
	defer scratch.Put(raw)
	*raw = (*raw)[:0]
	for _, e := range events {
		*raw = append(e.AppendHeader(*raw), e.Data...)
	}
	return &models.Chunk{RunID: runID, FirstEvent: events[0].ID, LastEvent: events[len(events)-1].ID, Data: Compress(*raw)}
}

func unpackChunk(chunk *models.Chunk) ([]Event, error) {
	raw, err := Decompress(chunk.Data)
	var events []Event
	for len(raw) >= headerSize {
		e, size := parseHeader(raw)
		if raw = raw[headerSize:]; size > len(raw) {
			break
		}
		e.Data, raw = raw[:size:size], raw[size:]
		events = append(events, e)
	}
	if err != nil || int64(len(events)) != chunk.LastEvent-chunk.FirstEvent+1 {
		return nil, models.Unavailable.Errorf("damaged", "Events %d to %d of run %s are damaged in the database.",
			chunk.FirstEvent, chunk.LastEvent, chunk.RunID)
	}
	return events, nil
}
