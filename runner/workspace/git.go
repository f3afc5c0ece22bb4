package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// ErrNoGit says that the git program cannot be found.
var ErrNoGit = errors.New("git is not installed, or not on PATH")

// git is a way to call the git program: where, with which settings, and for how long.
type git struct {
	dir     string
	flags   []string
	env     []string
	timeout time.Duration
	stdin   io.Reader
}

// readOnlyGit queries a repository that may be hostile. The queries made through it run no
// filter or hook; what remains is the file monitor and a partial clone's fetch, both off.
func readOnlyGit(gitDir string) git {
	return git{
		dir: gitDir, timeout: queryTimeout,
		flags: []string{"--git-dir=.", "--work-tree=.", "-c", "core.fsmonitor=false"},
		env:   []string{"GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1"},
	}
}

// output returns what git printed, even when it failed.
func (g git) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.stream(ctx, &out, args...)
	return out.String(), err
}

func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

func (g git) run(ctx context.Context, args ...string) error {
	return g.stream(ctx, io.Discard, args...)
}

func (g git) stream(ctx context.Context, out io.Writer, args ...string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, g.timeout, fmt.Errorf("no answer within %s", g.timeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.flags, args)...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	cmd.Env = slices.Concat(inherited, []string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"}, g.env)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, g.stdin, out, &stderr
	// In a session of its own git cannot prompt, and its children can be ended with it.
	// SIGTERM lets it remove its lock files; SIGKILL follows after WaitDelay.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = time.Second

	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a hook's background job may hold the pipes open
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return ErrNoGit
	case ctx.Err() != nil:
		return fmt.Errorf("git %s: %w", args[0], context.Cause(ctx))
	default:
		return fmt.Errorf("git %s: %.2000s (%w)", args[0], bytes.TrimSpace(stderr.Bytes()), err)
	}
}

// exitCode is the status with which git refused, or -1 if it gave no answer at all.
func exitCode(err error) int {
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// answer is line for a question that git may decline, which gives the empty string.
func (g git) answer(ctx context.Context, args ...string) (string, error) {
	out, err := g.line(ctx, args...)
	if exitCode(err) > 0 {
		return "", nil
	}
	return out, err
}

// splitNUL splits records that each end in a NUL, and drops an unfinished last one.
func splitNUL(text string) []string {
	records := strings.Split(text, "\x00")
	return records[:len(records)-1]
}
