package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/client"
	"viewport/runner/config"
)

// setupCommand runs in the run's own terminal, so a set-up is watched, recorded and killed like any command.
func setupCommand() *cobra.Command {
	return &cobra.Command{
		Use: runner.SetupCommand, Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(5),
		RunE: func(cmd *cobra.Command, args []string) error {
			api, worktree, script, program, argv := client.New(config.Dir(args[0])), args[1], args[2], args[3], args[4:]
			fmt.Fprintln(os.Stderr, "viewport: setting up the worktree:", script)
			// Standard input and output may be a pipeline, and are left for the run's command.
			setup := exec.Command("/bin/sh", "-c", script)
			setup.Dir, setup.Stdout, setup.Stderr = worktree, os.Stderr, os.Stderr
			if err := setup.Run(); err != nil {
				fmt.Fprintf(os.Stderr, "viewport: the set-up failed (%v), so %s was not started\n", err, argv[0])
				return exitStatus(max(1, setup.ProcessState.ExitCode()))
			}
			for told := false; ; told = true {
				err := api.Call(cmd.Context(), http.MethodPost, "/api"+runPath(os.Getenv(runner.EnvRunID))+"/worktree/ready", nil, nil)
				if err == nil {
					return syscall.Exec(program, argv, os.Environ())
				}
				if _, refused := errors.AsType[*models.Error](err); refused {
					return err
				}
				if !told {
					fmt.Fprintln(os.Stderr, "viewport: waiting for the server, which `viewport` starts:", err)
				}
				time.Sleep(250 * time.Millisecond)
			}
		},
	}
}
