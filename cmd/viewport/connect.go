package main

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"viewport/runner/client"
)

// callCommand lets an editor's plugin use the API with no address or token of its own.
func callCommand() *cobra.Command {
	return &cobra.Command{
		Use: "call METHOD PATH", Short: "Call the API, with any JSON body from stdin, and print the answer", Hidden: true, Args: cobra.ExactArgs(2),
		RunE: withClient(func(cmd *cobra.Command, api *client.Client, args []string) error {
			if !strings.HasPrefix(args[1], "/") {
				return errors.New("the path must start with /") // or it could name another host
			}
			var body any
			if args[0] != http.MethodGet {
				data, err := io.ReadAll(os.Stdin)
				if err != nil {
					return err
				}
				body = json.RawMessage(data)
			}
			answer, err := api.Open(cmd.Context(), args[0], args[1], body)
			if err != nil {
				return err
			}
			defer answer.Close()
			_, err = io.Copy(os.Stdout, answer)
			return err
		}),
	}
}
