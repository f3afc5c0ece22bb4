package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"viewport/models"
	"viewport/runner/client"
	"viewport/runner/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Watch a scripted agent work in a throwaway repository", Args: cobra.NoArgs,
		RunE: withClient(func(cmd *cobra.Command, api *client.Client, _ []string) error {
			self, err := lastingExecutable()
			if err != nil {
				return err
			}
			if _, err := ensureServer(cmd.Context(), api.Dir, nil); err != nil {
				return err
			}
			scratch, err := os.MkdirTemp("", "viewport-demo-")
			if err != nil {
				return err
			}
			request := client.Start{
				Name: "Demo (scripted agent)", Cwd: filepath.Join(scratch, "shop"), Argv: rawTexts([]string{self, "scripted-agent", "--tour"}),
			}
			var run models.Run
			if err = demo.Repository(request.Cwd); err == nil {
				err = api.Call(cmd.Context(), http.MethodPost, "/api/runs", request, &run)
			}
			if err != nil {
				os.RemoveAll(scratch)
				return err
			}
			fmt.Fprintf(os.Stderr, "A scripted agent, with no model behind it, is at work in %s.\n"+
				"Review its turns in the browser. Afterwards press Kill there, and delete that folder.\n", request.Cwd)
			return openCommand().RunE(cmd, []string{run.ID})
		}),
	}
}
