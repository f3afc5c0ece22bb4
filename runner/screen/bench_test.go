package screen

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"
)

func BenchmarkWrite(b *testing.B) {
	var log bytes.Buffer
	for i := range 10000 {
		fmt.Fprintf(&log, "\x1b[2m12:00:%06d\x1b[0m \x1b[32mINFO \x1b[0m \x1b[38;5;%dmcache/index.go:%d\x1b[0m request passed the router id=%08x\r\n",
			i, i%256, i%900, i*7919)
	}
	streams := []struct {
		name string
		data []byte
	}{
		{"log", log.Bytes()},
		{"yes", bytes.Repeat([]byte("y\r\n"), 1<<18)},
		{"inline", loadCast(b, "gemini").output()},
		{"full-screen", loadCast(b, "claude").output()},
	}
	for _, stream := range streams {
		b.Run(stream.name, func(b *testing.B) {
			s, event := New(Options{Cols: 120, Rows: 36}), int64(0)
			b.SetBytes(int64(len(stream.data)))
			for b.Loop() {
				for chunk := range slices.Chunk(stream.data, 32<<10) {
					event++
					s.Write(event, time.UnixMilli(event), chunk)
					s.TakeLines()
				}
			}
		})
	}
}
