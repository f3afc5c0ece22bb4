// Package doctor checks what Viewport needs, and gives a remedy for each fault.
//
// It needs no server, and leaves the user's files as they are.
package doctor

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"viewport/runner/config"
	"viewport/runner/login"
)

// patience is how long a program may take to answer.
const patience = 30 * time.Second

// Level says how much a finding matters.
type Level string

// A Note is about something that Viewport works without.
const (
	OK    Level = "ok"
	Note  Level = "note"
	Fault Level = "FAULT"
)

// Finding is the result of one check.
type Finding struct {
	Level                   Level
	Subject, Detail, Remedy string
}

// Exam is one round of checks.
type Exam struct {
	Dir config.Dir
	// Executable is this program.
	Executable string
	// Listen opens the port as the server would.
	Listen func(*config.Config) (net.Listener, error)
}

// Run makes all the checks.
func (e Exam) Run(ctx context.Context) []Finding {
	findings := []Finding{checkPTY(), checkGit(ctx), e.checkFolder(), e.checkDatabase(), e.checkPresets()}
	settings, err := config.Load()
	if err != nil {
		findings = append(findings, Finding{Fault, "settings", err.Error(), "Mend that by hand. Until then no server starts."})
		settings = &config.Config{Dir: e.Dir}
	} else {
		findings = append(findings, Finding{OK, "settings", e.Dir.Join("config.json"), ""}, e.checkPort(settings))
	}
	env, err := login.Read(ctx, e.Executable)
	if err != nil {
		return append(findings, Finding{Fault, "login shell", err.Error(), "Agents, hooks and Tailscale are checked once that is mended."})
	}
	findings = append(findings, Finding{OK, "login shell", fmt.Sprintf("gives %d variables to runs that a page starts", len(env)), ""})
	var agents, tailscale []Finding
	var slow sync.WaitGroup
	slow.Go(func() { agents = checkAgents(ctx, env) })
	slow.Go(func() { tailscale = checkTailscale(ctx, env, settings) })
	slow.Wait()
	return slices.Concat(findings, agents, e.checkInstalledHooks(env), tailscale)
}

// output runs a program with no terminal, and gives what it printed. A nil env is this process's own.
func output(ctx context.Context, env []string, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = env, &stdout, &stderr, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	switch err := cmd.Run(); {
	case cmd.ProcessState != nil && cmd.ProcessState.Success():
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("no answer in %s", patience)
	case stderr.Len() > 0:
		return "", fmt.Errorf("%w: %s", err, firstLine(stderr.String()))
	default:
		return "", err
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.200s", strings.TrimSpace(line))
}
