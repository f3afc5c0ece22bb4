package main

import (
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"viewport/runner/client"
	"viewport/runner/config"
	"viewport/runner/ptc"
)

const minReportToken = 32

// planProject checks a project file named to `viewport serve`, and takes its port unless one was chosen there.
// The function that it gives adds the project to the server, whether that has just started or was running.
func planProject(cmd *cobra.Command, settings *config.Config, path string) (add func(config.Server) error, err error) {
	project, err := ptc.Load(path)
	if err != nil {
		return nil, err
	}
	if project.Port != 0 && !cmd.Flags().Changed("port") {
		if err := cmd.Flags().Set("port", fmt.Sprint(project.Port)); err != nil {
			return nil, err
		}
		settings.Port = &project.Port
	}
	return func(server config.Server) error {
		addition := ptc.Addition{Path: project.Path, EnvFile: settings.EnvFile}
		if err := client.New(settings.Dir).Call(cmd.Context(), http.MethodPost, "/api/ptc/projects", addition, nil); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "The project %s is at %s/ptc\n", project.Path, server.URL())
		if project.Port != 0 && project.Port != server.Port && *settings.Port == project.Port {
			fmt.Fprintf(os.Stderr, "The server was already running on another port. `viewport restart --port %d` moves it.\n", project.Port)
		}
		if project.Open {
			openBrowser(server.URL() + "/ptc?token=" + config.Ticket(server.Token))
		}
		return nil
	}, nil
}
