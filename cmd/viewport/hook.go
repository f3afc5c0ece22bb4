package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"viewport/runner"
	"viewport/runner/agent"
	"viewport/runner/demo"
	"viewport/runner/hold"
	"viewport/runner/review"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hook AGENT", Short: "Report an agent's hook payload, from stdin, to its run", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			adapter, ok := agent.ByID(args[0])
			if !ok {
				return fmt.Errorf("there is no adapter for the agent %q", args[0])
			}
			payload, err := io.ReadAll(io.LimitReader(os.Stdin, hold.MaxPayload+1))
			if err != nil {
				return err
			}
			answer, err := review.CallHook(cmd.Context(), adapter, os.Getenv(runner.EnvRunDir), payload)
			if err != nil {
				// Agents read some exit codes as a denial, and trouble here must not hold up their work.
				fmt.Fprintln(os.Stderr, "viewport: the hook's report was not recorded:", err)
			}
			_, err = os.Stdout.Write(answer)
			return err
		},
	}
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
