package workspace

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkLargeRepository times a turn that changes 10 of 50,000 files, beside "git status".
func BenchmarkLargeRepository(b *testing.B) {
	const files = 50_000
	name := func(i int) string { return fmt.Sprintf("d%d/e%d/f%d.txt", i/1000, i/25%40, i) }
	body := strings.Repeat("a line of sixty characters, give or take a few, like source\n", 32)
	f := newRepo(b, ".gitignore", "node_modules/\n")
	f.limits = defaultLimits()
	for i := range files {
		f.write(name(i), fmt.Sprintln(i)+body, "node_modules/"+name(i), "")
	}
	f.commit()
	f.git("repack", "-adq", "--window=0")

	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			f.reopen(filepath.Join(b.TempDir(), "snapshots"))
			f.snapshot()
		}
	})
	b.Run("turn", func(b *testing.B) {
		var ours, status time.Duration
		for round := 0; b.Loop(); round++ {
			from := f.snapshot()
			for i := range 10 {
				file := name((round*10 + i) * 4999 % files)
				f.write(file, f.read(file)+"more\n")
			}
			start := time.Now()
			f.git("--no-optional-locks", "status", "--porcelain")
			status += time.Since(start)
			start = time.Now()
			f.equal(len(f.since(from).Changes), 10)
			ours += time.Since(start)
		}
		b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
		b.ReportMetric(float64(status)/float64(b.N), "git-status-ns/op")
		b.ReportMetric(float64(ours)/float64(status), "ratio")
	})
	b.Run("track", func(b *testing.B) {
		base := f.snapshot()
		for i := 0; b.Loop(); i++ {
			_, err := f.Track(ctx, base, name(i%100))
			f.must(err)
		}
	})
}
