// Command bench times Viewport beside its peers, in one run of interleaved rounds.
//
// Peers are taken from PATH. One that is missing is reported as missing. Everything runs in a
// temporary folder, with a temporary HOME, on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"
)

const trialTimeout = 3 * time.Minute

// work is one job, and the contenders that do it.
type work struct {
	name       string
	prepare    func(ctx context.Context, b *bench) error
	contenders []contender
	bytes      int  // the size of the input, if a rate makes sense
	fixture    bool // the trials share the folder and the server that prepare set up
}

type contender struct {
	name  string
	needs []string // programs on PATH, or files
	peer  bool
	trial func(ctx context.Context, b *bench) (time.Duration, error)
}

// bench is where trials run.
type bench struct {
	viewport string
	inputs   string // shared by all trials
	modules  string // node_modules, for the peers that come from npm
	dir      string // new for each job, and for each trial of one that has no fixture
	cleanups []func()
}

func main() {
	viewport := flag.String("viewport", "./viewport", "the binary to time")
	rounds := flag.Int("rounds", 7, "how many times each contender does each job")
	only := flag.String("only", "", "a regular expression that picks jobs by name")
	modules := flag.String("modules", ".cache/bench/node_modules", "where diff2html is installed")
	flag.Parse()
	if err := run(&bench{modules: *modules}, *viewport, max(*rounds, 1), *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(b *bench, viewport string, rounds int, only string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	picked, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.viewport, err = filepath.Abs(viewport); err != nil {
		return err
	}
	if b.inputs, err = os.MkdirTemp("", "bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.inputs)
	fmt.Printf("%s/%s, %d cores, medians of %d rounds\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), rounds)
	for _, w := range slices.Concat(terminalWork(), turnWork(b), searchWork(), hookWork()) {
		if !picked.MatchString(w.name) {
			continue
		}
		times, err := b.measure(ctx, w, rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		if err := report(w, times); err != nil {
			return err
		}
	}
	return nil
}

// measure gives each contender's times, sorted. Those of a missing one are nil.
func (b *bench) measure(ctx context.Context, w work, rounds int) ([][]time.Duration, error) {
	defer b.cleanUp()
	if err := errors.Join(b.newDir(), w.prepare(ctx, b)); err != nil {
		return nil, err
	}
	times := make([][]time.Duration, len(w.contenders))
	for round := range rounds {
		for turn := range w.contenders {
			i := (turn + round) % len(w.contenders) // nobody always follows the same contender
			if w.contenders[i].missing() {
				continue
			}
			took, err := b.try(ctx, w, w.contenders[i])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", w.contenders[i].name, err)
			}
			times[i] = append(times[i], took)
			slices.Sort(times[i])
		}
	}
	return times, nil
}

func (c contender) missing() bool {
	return slices.ContainsFunc(c.needs, func(program string) bool {
		_, noProgram := exec.LookPath(program)
		_, noFile := os.Stat(program)
		return noProgram != nil && noFile != nil
	})
}

func (b *bench) try(ctx context.Context, w work, c contender) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	if !w.fixture {
		defer b.cleanUp()
		if err := b.newDir(); err != nil {
			return 0, err
		}
	}
	return c.trial(ctx, b)
}

func (b *bench) newDir() error {
	dir, err := os.MkdirTemp(b.inputs, "")
	if err != nil {
		return err
	}
	b.dir, b.cleanups = dir, append(b.cleanups, func() { os.RemoveAll(dir) })
	return os.Mkdir(b.project(), 0o700)
}

func (b *bench) cleanUp() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
	b.cleanups = nil
}

func (b *bench) project() string { return filepath.Join(b.dir, "project") }

// command prepares a program to run in the trial's empty project, with nothing of the user's but PATH.
func (b *bench) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = b.project()
	cmd.Env = []string{
		"HOME=" + b.dir, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "LANG=C.UTF-8", "SHELL=/bin/sh", "VIEWPORT_PORT=0",
	}
	return cmd
}

func median(sorted []time.Duration) time.Duration {
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// report prints a row for each contender, with how many times faster it is than each peer.
func report(w work, times [][]time.Duration) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\tmedian\trange\tMB/s\tspeed against\n", w.name)
	for i, c := range w.contenders {
		if times[i] == nil {
			fmt.Fprintf(table, "  %s\tmissing\t\t\t\n", c.name)
			continue
		}
		own, rate, ratios := median(times[i]), "", ""
		if w.bytes > 0 {
			rate = fmt.Sprintf("%.1f", float64(w.bytes)/1e6/own.Seconds())
		}
		for j, peer := range w.contenders {
			if !c.peer && peer.peer && times[j] != nil {
				ratios += fmt.Sprintf("%s %.2fx  ", peer.name, median(times[j]).Seconds()/own.Seconds())
			}
		}
		fmt.Fprintf(table, "  %s\t%s\t%s to %s\t%s\t%s\n", c.name, brief(own), brief(times[i][0]), brief(times[i][len(times[i])-1]), rate, ratios)
	}
	return table.Flush()
}

func brief(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
}
