package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"viewport/runner/client"
	"viewport/runner/config"
)

func statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Say whether the server runs; exit 1 if not", Args: cobra.NoArgs,
		RunE: withClient(func(cmd *cobra.Command, api *client.Client, _ []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), 10*time.Second)
			defer cancel()
			server, err := api.Dir.Server()
			var health client.Health
			if err == nil {
				err = api.Call(ctx, http.MethodGet, "/api/health", nil, &health)
			}
			if err != nil {
				return err
			}
			fmt.Printf("Running at %s\nVersion:     %s\nProcess:     %d\nStarted:     %s\nData folder: %s\nRuns:        %d active, %d in all\n",
				server.URL(), health.Version, health.PID, health.StartedAt.Local().Format(time.DateTime), health.DataDir,
				health.Runs.Active, health.Runs.Total)
			return nil
		}),
	}
}

func stopCommand() *cobra.Command {
	return &cobra.Command{
		Use: "stop", Short: "End the runs and the server", Args: cobra.NoArgs,
		RunE: withClient(func(cmd *cobra.Command, api *client.Client, _ []string) error {
			// Runs outlive a server, and it takes one to end them and record how they ended.
			if _, err := api.Dir.Server(); errors.Is(err, config.ErrNoServer) && api.Dir.HasRuns() {
				if _, err := ensureServer(cmd.Context(), api.Dir, []string{"--listen=127.0.0.1", "--port=0"}); err != nil {
					return err
				}
			}
			err := shutDown(cmd.Context(), api, client.Shutdown{})
			if errors.Is(err, config.ErrNoServer) {
				fmt.Println("No server is running.")
				return nil
			}
			if err == nil {
				fmt.Println("Stopped.")
			}
			return err
		}),
	}
}

func restartCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restart", Short: "Start the server anew at the same address, keeping the runs", Args: cobra.NoArgs,
		RunE: withClient(func(cmd *cobra.Command, api *client.Client, _ []string) error {
			// Settings that would stop the new server from starting must not cost the old one.
			if _, err := loadSettings(cmd); err != nil {
				return err
			}
			var server config.Server
			err := shutDown(cmd.Context(), api, client.Shutdown{KeepRuns: true})
			if errors.Is(err, config.ErrNoServer) {
				server, err = ensureServer(cmd.Context(), api.Dir, changedFlags(cmd))
			} else if err == nil {
				server, err = reviveServer(cmd.Context(), api.Dir, changedFlags(cmd)...)
			}
			if err == nil {
				printAddress(server)
			}
			return err
		}),
	}
	addServerFlags(cmd)
	return cmd
}

// shutDown asks the server to exit, and waits until it has let go of the data folder.
func shutDown(ctx context.Context, api *client.Client, request client.Shutdown) error {
	ctx, cancel := context.WithTimeout(ctx, 3*killPatience)
	defer cancel()
	old, err := api.Dir.Server()
	if err == nil {
		err = api.Call(ctx, http.MethodPost, "/api/shutdown", request, nil)
	}
	if err != nil {
		return err
	}
	for ; ctx.Err() == nil; time.Sleep(pollEvery) {
		if current, err := api.Dir.Server(); errors.Is(err, config.ErrNoServer) || err == nil && current.PID != old.PID {
			return nil
		}
	}
	return fmt.Errorf("the server (process %d) has not exited; see %s", old.PID, api.Dir.Join("server.log"))
}
