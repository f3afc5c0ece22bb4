package main

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"viewport/runner/client"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List runs, newest first", Args: cobra.NoArgs}
	limit := cmd.Flags().Int("limit", 50, "how many runs to list, up to 1000")
	cmd.RunE = withClient(func(cmd *cobra.Command, api *client.Client, _ []string) error {
		var list client.RunList
		if err := api.Call(cmd.Context(), http.MethodGet, fmt.Sprint("/api/runs?limit=", *limit), nil, &list); err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tSTATUS\tSTARTED\tNAME\tFOLDER")
		for _, run := range list.Runs {
			status := run.Outcome()
			if run.Activity != "" {
				status += ", " + string(run.Activity)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", run.ID, status, run.StartedAt.Local().Format(time.DateTime), printable(run.Name), printable(run.Cwd))
		}
		if list.NextCursor != "" {
			defer fmt.Fprintln(os.Stderr, "There are older runs; raise --limit to see them.")
		}
		return table.Flush()
	})
	return cmd
}

// printable quotes text that a terminal would act on.
func printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	return strconv.Quote(text)
}
