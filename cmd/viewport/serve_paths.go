package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"viewport/runner/client"
	"viewport/runner/config"
)

// planPaths checks the folders and project files named to `viewport serve`.
// The function that it gives adds them to the server, whether that has just started or was running.
func planPaths(cmd *cobra.Command, settings *config.Config, paths []string) (func(config.Server) error, error) {
	var additions []func(config.Server) error
	for _, path := range paths {
		plan := planProject
		if info, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("%s is no folder and no project file: %w", path, errors.Unwrap(err))
		} else if info.IsDir() {
			plan = planWorkspace
		}
		add, err := plan(cmd, settings, path)
		if err != nil {
			return nil, err
		}
		additions = append(additions, add)
	}
	return func(server config.Server) (err error) {
		for _, add := range additions {
			err = errors.Join(err, add(server))
		}
		return err
	}, nil
}

func planWorkspace(cmd *cobra.Command, settings *config.Config, path string) (func(config.Server) error, error) {
	folder, err := config.Folder(path)
	return func(config.Server) error {
		err := client.New(settings.Dir).Call(cmd.Context(), http.MethodPost, "/api/sidecars/workspaces", map[string]string{"path": folder}, nil)
		if err == nil {
			fmt.Fprintln(os.Stderr, "Watching for sidecars in", folder)
		}
		return err
	}, err
}
