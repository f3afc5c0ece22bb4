package main

import "viewport/runner/arch/imports"

func (p *parts) startArch() error {
	p.Imports = &imports.Analyzer{}
	return nil
}
