package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"viewport/runner"
	"viewport/runner/agent"
	"viewport/runner/demo"
	"viewport/runner/hold"
	"viewport/runner/review"
)

// exitBlocksTool is the status with which a hook stops a tool in every agent. They give its stderr to the model.
const exitBlocksTool exitStatus = 2

func hookCommand() *cobra.Command {
	var installed bool
	cmd := &cobra.Command{
		Use: "hook AGENT", Short: "Report an agent's hook payload, from stdin, to its run", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			adapter, ok := agent.ByID(args[0])
			if !ok {
				return fmt.Errorf("there is no adapter for the agent %q", args[0])
			}
			ctx := cmd.Context()
			if os.Getenv(runner.EnvReview) != "" {
				// An agent carries on when its hook dies of a signal, so this one lives to print its denial.
				var stop context.CancelFunc
				ctx, stop = signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
				_ = stop // the signals stay caught until the process ends
			}
			answer, err := review.CallHook(ctx, adapter, os.Stdin, installed)
			if errors.Is(err, review.ErrUnreadable) {
				fmt.Fprintln(os.Stderr, err)
				return exitBlocksTool
			}
			if err != nil {
				// Agents read some exit codes as a denial, and trouble here must not hold up their work.
				fmt.Fprintln(os.Stderr, "viewport: the hook's report was not recorded:", err)
			}
			_, err = os.Stdout.Write(answer)
			return err
		},
	}
	cmd.Flags().BoolVar(&installed, agent.InstalledFlag[2:], false, "say nothing inside a run that has hooks of its own")
	return cmd
}

func holdCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hold DIR", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return hold.Main(args[0]) },
	}
}

func scriptedAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use: "scripted-agent", Hidden: true, DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error { return demo.Agent(args) },
	}
}
