package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"viewport/models"
	"viewport/runner/attach"
	"viewport/runner/client"
	"viewport/runner/config"
)

// The exit codes that a shell gives for a command that it cannot run or find.
const (
	exitCannotRun exitStatus = 126
	exitNotFound  exitStatus = 127
)

func runCommand() *cobra.Command {
	var request client.Start
	cmd := &cobra.Command{
		Use: "run [flags] -- CMD...", Short: "Run a command under Viewport, attached to this terminal",
		Long: "Runs CMD with this folder and environment, starting the server if needed, and exits as CMD does.\n" +
			attach.DetachKey + " detaches. The run also goes on if this terminal closes.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give a command to run, as in `viewport run -- claude`")
			}
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false)
	detach := cmd.Flags().BoolP("detach", "d", false, "print the run's URL and return")
	cmd.Flags().StringVar(&request.Name, "name", "", "what to call the run")
	cmd.Flags().BoolVar(&request.Review, "review", false, "hold every write, edit and shell call until a person decides")
	cmd.Flags().BoolVar(&request.Worktree, "worktree", false, "work in a git worktree of its own, on a new branch")
	cmd.Flags().Var((*absolutePath)(&request.EnvFile), "env-file", "a file of NAME=value lines to add to this run's environment")
	cmd.RunE = withClient(func(cmd *cobra.Command, api *client.Client, args []string) (err error) {
		if request.Cwd, err = os.Getwd(); err != nil {
			return err
		}
		request.Argv, request.Environ, request.Umask = rawTexts(args), rawTexts(os.Environ()), new(syscall.Umask(0))
		syscall.Umask(*request.Umask)
		return startRun(cmd, api, request, *detach)
	})
	return cmd
}

func rawTexts(texts []string) [][]byte {
	raw := make([][]byte, len(texts))
	for i, text := range texts {
		raw[i] = []byte(text)
	}
	return raw
}

func startRun(cmd *cobra.Command, api *client.Client, request client.Start, detach bool) error {
	server, err := ensureServer(cmd.Context(), api.Dir, nil)
	if err != nil {
		return err
	}
	session := newSession(cmd, api)
	if !detach {
		session.Describe(&request)
	}
	var run models.Run
	err = api.Call(cmd.Context(), http.MethodPost, "/api/runs", request, &run)
	for code, status := range map[string]exitStatus{"command_not_found": exitNotFound, "cannot_run": exitCannotRun} {
		if client.Refused(err, code) {
			fmt.Fprintln(os.Stderr, "viewport:", err)
			return status
		}
	}
	if err != nil {
		return err
	}
	if run.Status == models.Failed {
		fmt.Fprintln(os.Stderr, "viewport:", run.Problem)
		return exitCannotRun
	}
	if detach {
		fmt.Println(server.URL() + runPath(run.ID))
		return nil
	}
	return join(cmd, session, server, &run)
}

func attachCommand() *cobra.Command {
	return &cobra.Command{
		Use: "attach ID", Short: "Join a run from this terminal; " + attach.DetachKey + " detaches", Args: cobra.MatchAll(cobra.ExactArgs(1), noEmptyID),
		RunE: withClient(func(cmd *cobra.Command, api *client.Client, args []string) error {
			server, err := ensureServer(cmd.Context(), api.Dir, nil)
			var run models.Run
			if err == nil {
				err = api.Call(cmd.Context(), http.MethodGet, "/api"+runPath(args[0]), nil, &run)
			}
			if err != nil {
				return err
			}
			return join(cmd, newSession(cmd, api), server, &run)
		}),
	}
}

func newSession(cmd *cobra.Command, api *client.Client) *attach.Session {
	return attach.New(api, func() error {
		_, err := reviveServer(cmd.Context(), api.Dir)
		return err
	})
}

// join shows a run until it ends or the user leaves it, and exits as the run did.
func join(cmd *cobra.Command, session *attach.Session, server config.Server, run *models.Run) error {
	url, hint := server.URL()+runPath(run.ID), ""
	if session.Interactive() {
		hint = " (" + attach.DetachKey + " detaches)"
	}
	fmt.Fprintf(os.Stderr, "viewport: %s%s\n", url, hint)
	end, err := session.Join(cmd.Context(), run)
	if err != nil {
		return fmt.Errorf("%w\nThe run may still be going: %s", err, url)
	}
	if end.Detached {
		fmt.Fprintf(os.Stderr, "viewport: detached; `viewport attach %s` joins it again: %s\n", run.ID, url)
	} else {
		fmt.Fprintf(os.Stderr, "viewport: %s: %s\n", run.Outcome(), url)
	}
	return exitStatus(end.ExitCode)
}
