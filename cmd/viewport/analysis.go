package main

import (
	"github.com/spf13/cobra"

	"viewport/runner/analysis"
)

func (p *parts) startAnalysis() (err error) {
	if p.Analysis, err = analysis.New(p.Runner, p.Ptc.AllowAnalysis); err == nil {
		p.onClose(p.Analysis.Close)
	}
	return err
}

func analysisCommand() *cobra.Command {
	return &cobra.Command{
		Use: analysis.Command, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return analysis.Child() },
	}
}
