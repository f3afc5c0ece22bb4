package main

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"viewport/runner/client"
	"viewport/runner/config"
)

// addCompletions has the shell complete a run's id wherever a command's usage starts with one.
func addCompletions(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		if words := strings.Fields(cmd.Use); len(words) > 1 && strings.Trim(words[1], "[]") == "ID" {
			cmd.ValidArgsFunction = completeRun
		}
	}
}

// completeRun asks the server, if one runs. It starts none.
func completeRun(cmd *cobra.Command, args []string, typed string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), 5*time.Second)
	defer cancel()
	var list client.RunList
	if dir, err := config.FindDir(); err == nil && len(args) == 0 {
		_ = client.New(dir).Call(ctx, http.MethodGet, "/api/runs?limit=200", nil, &list) // a completion has nowhere to show an error
	}
	for _, run := range list.Runs {
		if strings.HasPrefix(run.ID, typed) {
			ids = append(ids, cobra.CompletionWithDesc(run.ID, printable(run.Name)+" ("+run.Outcome()+")"))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
