package record

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"viewport/models"
)

// Text is packed behind the recording and unpacked by searches, so it gets the level that is smaller and quicker to read.
var textEncoder = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(256<<10), zstd.WithZeroFrames(true))
	return e
})

// Line is one line of a run's readable text.
type Line struct {
	Number int64
	Event  int64 // the event that wrote it
	At     time.Time
	Text   []byte // without its newline
}

// Block is consecutive lines, kept as one text so that a million short lines cost little.
type Block struct {
	First int64
	Text  []byte // each line ends with a newline
	marks []mark
	count int64
}

// mark says that count consecutive lines were written by one event.
type mark struct {
	count, event, micros int64
}

// Add appends a line, whose number must follow that of the last.
func (b *Block) Add(number, event int64, at time.Time, text string) {
	if b.count == 0 {
		b.First = number
	}
	if len(b.marks) == 0 || b.marks[len(b.marks)-1].event != event {
		b.marks = append(b.marks, mark{event: event, micros: at.UnixMicro()})
	}
	b.marks[len(b.marks)-1].count++
	b.count++
	b.Text = append(append(b.Text, text...), '\n')
}

// Empty reports whether the block has no lines.
func (b *Block) Empty() bool { return b.count == 0 }

// Last gives the number of the block's last line.
func (b *Block) Last() int64 { return b.First + b.count - 1 }

// Clone gives a block that can be added to apart. The text is shared until then, since it is never rewritten.
func (b *Block) Clone() *Block {
	return &Block{First: b.First, Text: slices.Clip(b.Text), marks: slices.Clone(b.marks), count: b.count}
}

// Lines yields the block's lines.
func (b *Block) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		line, rest := Line{Number: b.First}, b.Text
		for _, m := range b.marks {
			line.Event, line.At = m.event, time.UnixMicro(m.micros).UTC()
			for range m.count {
				line.Text, rest, _ = bytes.Cut(rest, []byte("\n"))
				if !yield(line) {
					return
				}
				line.Number++
			}
		}
	}
}

// Pack gives the stored form of a block that is not empty.
func (b *Block) Pack(runID string) *models.LineBlock {
	stored := &models.LineBlock{RunID: runID, FirstLine: b.First, LastLine: b.Last(), Text: textEncoder().EncodeAll(b.Text, nil)}
	var previous mark
	for _, m := range b.marks {
		for _, value := range []int64{m.count, m.event - previous.event, m.micros - previous.micros} {
			stored.Marks = binary.AppendVarint(stored.Marks, value)
		}
		stored.LastEvent, previous = max(stored.LastEvent, m.event), m
	}
	return stored
}

// UnpackBlock reverses Pack.
func UnpackBlock(stored *models.LineBlock) (*Block, error) {
	text, err := Decompress(stored.Text)
	block := &Block{First: stored.FirstLine, Text: text}
	var m mark
	for marks := bytes.NewReader(stored.Marks); err == nil && marks.Len() > 0; {
		var values [3]int64
		for i := range values {
			values[i], err = binary.ReadVarint(marks)
		}
		m = mark{count: values[0], event: m.event + values[1], micros: m.micros + values[2]}
		block.marks, block.count = append(block.marks, m), block.count+m.count
	}
	if err != nil || block.Last() != stored.LastLine {
		return nil, models.Unavailable.Errorf("damaged", "Lines %d to %d of run %s are damaged in the database.",
			stored.FirstLine, stored.LastLine, stored.RunID)
	}
	return block, nil
}
