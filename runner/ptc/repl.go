package ptc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"viewport/models"
)

const (
	sessionLimit     = time.Minute
	maxSessionOutput = 16 << 20
)

// Evaluation is what ptc repl made of an expression.
type Evaluation struct {
	Status    string          `json:"status"`
	Value     json.RawMessage `json:"value"`
	Formatted string          `json:"formatted"`
	Error     json.RawMessage `json:"error"`
	Prints    []string        `json:"prints"`
}

// Evaluate runs one expression in ptc repl's public analysis profile, over a copy of one run's trace.
func (p *Projects) Evaluate(ctx context.Context, runID, expression string) (*Evaluation, error) {
	trace, err := p.db.Trace(runID)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(p.AllowAnalysis(&models.Run{ID: runID, Runner: models.RunnerPtc}), checkExpression(expression)); err != nil {
		return nil, err
	}
	frozen, err := os.MkdirTemp("", "viewport-trace-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(frozen)
	if err := freeze(trace.Path, filepath.Join(frozen, cmp.Or(ownID(trace), runID)+".jsonl")); err != nil {
		return nil, models.Conflict.Errorf("trace_unreadable", "The trace cannot be copied for ptc repl: %v.", err)
	}
	return p.session(ctx, expression, "--profile", "run-analysis-v1", "--resource", "traces="+frozen)
}

// ownID is the id by which PtcRunner knows a trace, if that is safe in a path and an expression.
func ownID(trace *models.Trace) string {
	if id := string(trace.Facts.RunID); usableID().MatchString(id) {
		return id
	}
	return ""
}

func freeze(from, to string) error {
	file, info, err := openRegular(from)
	if err != nil {
		return err
	}
	defer file.Close()
	if info.Size() > maxTrace {
		return errors.New("it is too large")
	}
	data, err := io.ReadAll(io.LimitReader(file, maxTrace))
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}

// session evaluates one expression in a ptc repl of its own. It is not a run, so nothing of it is recorded.
func (p *Projects) session(ctx context.Context, expression string, args ...string) (*Evaluation, error) {
	program, err := Program()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, sessionLimit)
	defer cancel()
	select {
	case p.sessions <- struct{}{}:
		defer func() { <-p.sessions }()
	case <-ctx.Done():
		return nil, models.TooMany.Errorf("ptc_busy", "Other ptc sessions are running. Try again when they have ended.")
	}
	scratch, err := os.MkdirTemp("", "viewport-repl-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	cmd := exec.CommandContext(ctx, program,
		slices.Concat([]string{"repl"}, args, []string{"--session-trace-dir", scratch, "--format", "jsonl", "-e", expression})...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "VIEWPORT_TOKEN=") || strings.HasPrefix(entry, EnvURL+"=")
	})
	stdout, stderr := &capped{full: cancel}, &capped{full: cancel}
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = scratch, stdout, stderr, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	failure := cmd.Run()
	if ctx.Err() != nil {
		return nil, models.Unavailable.Errorf("ptc_stopped", "ptc repl was stopped: it may take %v and print %d MB.", sessionLimit, maxSessionOutput>>20)
	}
	complaint := string(bytes.TrimSpace(stderr.data))
	for line := range bytes.Lines(stdout.data) {
		record := lenient[struct {
			Type, Message string
			Result        *Evaluation
		}](line)
		if record.Type == "evaluation" && record.Result != nil {
			return record.Result, nil
		}
		complaint = cmp.Or(record.Message, complaint)
	}
	if complaint == "" && failure != nil {
		complaint = failure.Error()
	}
	return nil, models.Conflict.Errorf("ptc_failed", "ptc repl gave no result: %.500s", cmp.Or(complaint, "it printed nothing."))
}

// capped collects a program's output, and calls full in place of going past the limit.
type capped struct {
	data []byte
	full func()
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > maxSessionOutput {
		c.full()
		return 0, io.ErrShortWrite
	}
	c.data = append(c.data, p...)
	return len(p), nil
}
