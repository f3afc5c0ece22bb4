package main

import (
	"github.com/spf13/cobra"

	"viewport/runner/analysis"
)

func analysisCommand() *cobra.Command {
	return &cobra.Command{
		Use: analysis.Command, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return analysis.Child() },
	}
}
