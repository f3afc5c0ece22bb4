package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
)

const cols, rows = 120, 40

// writer makes seeded text that is as hard to compress as a build's output.
type writer struct{ *rand.Rand }

func newWriter() writer { return writer{rand.New(rand.NewPCG(7, 11))} }

func (w writer) words(count int) string {
	vocabulary := strings.Fields(`account backoff bucket channel checksum cluster cursor deadline decode dispatch encode flush
		gateway invoice ledger manifest migrate mutex payload pipeline queue replica resolve segment shard socket tenant upload`)
	picked := make([]string, count)
	for i := range picked {
		picked[i] = vocabulary[w.IntN(len(vocabulary))]
	}
	return strings.Join(picked, " ")
}

// generate repeats part, with a rising count, until there are size bytes.
func generate(size int, part func(w writer, i int) string) []byte {
	w := newWriter()
	var out bytes.Buffer
	for i := 0; out.Len() < size; i++ {
		out.WriteString(part(w, i))
	}
	return out.Bytes()
}

func logLine(w writer, i int) string {
	levels := [...]string{"32mINFO ", "33mWARN ", "1;31mERROR", "36mDEBUG"}
	return fmt.Sprintf("\x1b[90m09:%02d:%02d.%03d\x1b[0m \x1b[%s\x1b[0m \x1b[38;5;%dm%s/%s.go:%d\x1b[0m %s trace=%08x\n",
		i/60000%60, i/1000%60, i%1000, levels[w.IntN(len(levels))], w.IntN(256), w.words(1), w.words(1), w.IntN(1000),
		w.words(2+w.IntN(7)), w.Uint32())
}
