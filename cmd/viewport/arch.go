package main

import (
	"os"

	"viewport/runner/arch/imports"
	"viewport/runner/structure"
)

func (p *parts) startArch() error {
	p.Imports = &imports.Analyzer{}
	p.Structure = &structure.Structure{
		DB: p.db, Dir: p.settings.Dir, Review: p.Review, Imports: p.Imports, AnalysisPath: os.Getenv(structure.EnvAnalysisPath),
	}
	return nil
}
