package main

import (
	"os"

	"github.com/spf13/cobra"

	"viewport/runner/arch/imports"
	"viewport/runner/structure"
)

const parseScripts = "parse-scripts"

func parseScriptsCommand() *cobra.Command {
	return &cobra.Command{
		Use: parseScripts, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return imports.ServeParser(os.Stdin, os.Stdout) },
	}
}

func (p *parts) startArch() error {
	p.Imports = &imports.Analyzer{Parser: []string{p.Runner.Executable, parseScripts}}
	p.Structure = &structure.Structure{
		DB: p.db, Dir: p.settings.Dir, Review: p.Review, Imports: p.Imports, AnalysisPath: os.Getenv(structure.EnvAnalysisPath),
	}
	return nil
}
