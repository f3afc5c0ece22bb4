package main

import (
	"os"

	"github.com/spf13/cobra"

	"viewport/runner/arch/imports"
)

const parseScripts = "parse-scripts"

func parseScriptsCommand() *cobra.Command {
	return &cobra.Command{
		Use: parseScripts, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return imports.ServeParser(os.Stdin, os.Stdout) },
	}
}
