// Package login reads the environment that a new terminal of the user's would have.
//
// It starts the login shell with next to nothing, so what was exported in the shell that started
// the server reaches no run. No error holds a value, nor anything that a profile printed.
package login

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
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
	// Command is the subcommand that calls Print.
	Command = "login-environment"
	// readingVariable lets a profile skip what is slow or takes the terminal over.
	readingVariable = "VIEWPORT_READING_LOGIN"

	patience  = 10 * time.Second
	maxOutput = 8 << 20
)

// Print writes this process's environment between two marks, which set it apart from what a profile prints.
func Print(w io.Writer, mark string) error {
	_, err := io.WriteString(w, strings.Join(slices.Concat([]string{"", mark}, os.Environ(), []string{mark, ""}), "\x00"))
	return err
}

// seed is what a login session has before any profile is read, and Viewport's own settings for launches.
func seed(shell string) []string {
	env := []string{"SHELL=" + shell, "PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", "TERM=dumb", readingVariable + "=1"}
	kept := strings.Fields(`HOME USER LOGNAME LANG LANGUAGE TZ TMPDIR XDG_RUNTIME_DIR DISPLAY WAYLAND_DISPLAY XAUTHORITY
		DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK WSL_DISTRO_NAME WSL_INTEROP VIEWPORT_DATA_DIR VIEWPORT_WORKSPACE_ROOTS`)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		ofAgent := strings.HasPrefix(name, "VIEWPORT_") && (strings.HasSuffix(name, "_BIN") || strings.HasSuffix(name, "_HOME"))
		if ofAgent || strings.HasPrefix(name, "LC_") || slices.Contains(kept, name) {
			env = append(env, entry)
		}
	}
	return env
}

// Read has the login shell run executable, which is this program. The result names no terminal.
func Read(ctx context.Context, executable string) ([]string, error) {
	shell := cmp.Or(os.Getenv("SHELL"), "/bin/sh")
	env, err := ask(ctx, shell, executable)
	if err != nil {
		return nil, models.Unavailable.Errorf("login_environment",
			"Your login environment could not be read, because the shell %s %v. `%s -l -i -c true` shows what its profile does; "+
				"have it skip the cause when %s is set. `viewport run` needs no profile.", shell, err, shell, readingVariable)
	}
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{readingVariable, "TERM", "SHLVL", "OLDPWD", "_"}, name)
	}), nil
}

func ask(ctx context.Context, shell, executable string) ([]string, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer output.Close()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	mark := rand.Text()
	// Interactive, since that is where version managers add to PATH. The dash asks for a login in a way that all shells know.
	cmd := exec.CommandContext(ctx, shell, "-i", "-c", "exec '"+strings.ReplaceAll(executable, "'", `'\''`)+"' "+Command+" "+mark)
	cmd.Args[0], cmd.Env, cmd.Stdout = "-"+filepath.Base(shell), seed(shell), input
	cmd.Dir, _ = os.UserHomeDir() // with no home there is no profile either
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err = cmd.Start()
	input.Close()
	if err != nil {
		return nil, fmt.Errorf("cannot be started (%w)", err)
	}
	defer func() { _ = cmd.Wait() }() // its output says how it went
	// A daemon that the profile starts may hold the pipe open, so its end is not waited for.
	context.AfterFunc(ctx, func() { output.Close() })
	limited := &io.LimitedReader{R: output, N: maxOutput}
	env, err := between(bufio.NewReader(limited), mark)
	switch {
	case err == nil:
		return env, nil
	case limited.N == 0:
		cancel()
		return nil, errors.New("printed without end")
	case ctx.Err() != nil:
		return nil, fmt.Errorf("did not finish reading its profile within %s", patience)
	}
	return nil, errors.New("exited, or was replaced by another program, while reading its profile")
}

func between(output *bufio.Reader, mark string) (entries []string, err error) {
	for inside := false; ; {
		entry, err := output.ReadString(0)
		if err != nil {
			return nil, err
		}
		switch entry = entry[:len(entry)-1]; {
		case entry == mark && inside:
			return entries, nil
		case entry == mark:
			inside = true
		case inside:
			entries = append(entries, entry)
		}
	}
}
