package main

import (
	"context"
	"fmt"
	"os"

	"viewport/models"
	"viewport/runner/alert"
	"viewport/runner/analysis"
	"viewport/runner/arch/imports"
	"viewport/runner/diffviewer"
	"viewport/runner/gate"
	"viewport/runner/launcher"
	"viewport/runner/ptc"
	"viewport/runner/report"
	"viewport/runner/retention"
	"viewport/runner/structure"
	"viewport/runner/usage"
)

func (p *parts) startLauncher() error {
	presets, err := launcher.FindPresets(p.settings.Dir)
	p.Launcher = &launcher.Launcher{Runner: p.Runner, Review: p.Review, Presets: presets}
	return err
}

func (p *parts) startConnect() error {
	p.DiffViewer = diffviewer.New(p.Runner, p.Review)
	p.onClose(p.DiffViewer.Close)
	return nil
}

func (p *parts) startUsage() (err error) {
	if p.Usage, err = usage.Start(p.db, p.Runner.Feed, p.settings.Dir); err == nil {
		p.onClose(p.Usage.Close)
	}
	return err
}

func (p *parts) startPtc() error {
	token := os.Getenv(ptc.EnvToken)
	if token != "" && (len(token) < minReportToken || token == p.settings.Token) {
		return fmt.Errorf("%s must have at least %d bytes and differ from Viewport's own token; `openssl rand -hex 32` makes one",
			ptc.EnvToken, minReportToken)
	}
	p.settings.ReportToken = token
	p.Ptc = ptc.New(p.Runner)
	p.onClose(p.Ptc.Close)
	return os.Unsetenv(ptc.EnvToken) // or whatever the server starts would inherit it
}

func (p *parts) startGate() (err error) {
	if p.Gate, err = gate.Start(p.Runner, p.Review); err != nil {
		return err
	}
	p.onClose(p.Gate.Close)
	prepare, forget := p.Runner.Prepare, p.Runner.Forget
	p.Runner.Prepare = func(ctx context.Context, run *models.Run) error {
		if err := p.Gate.Prepare(run); err != nil {
			return err
		}
		return prepare(ctx, run)
	}
	p.Runner.Forget = func(ctx context.Context, run *models.Run) error {
		return p.Gate.Forget(run, func() error { return forget(ctx, run) })
	}
	return nil
}

func (p *parts) startAlerts() error {
	p.Alerts = alert.Start(p.Runner)
	p.onClose(p.Alerts.Close)
	return nil
}

func (p *parts) startReports() error {
	p.Reports, p.Retention = report.New(p.Runner, p.Review, p.Pins), retention.Start(p.Runner)
	p.onClose(p.Reports.Close)
	p.onClose(p.Retention.Close)
	return nil
}

func (p *parts) startAnalysis() (err error) {
	if p.Analysis, err = analysis.New(p.Runner, p.Ptc.AllowAnalysis); err == nil {
		p.onClose(p.Analysis.Close)
	}
	return err
}

func (p *parts) startArch() error {
	p.Imports = &imports.Analyzer{Parser: []string{p.Runner.Executable, parseScripts}}
	p.Structure = &structure.Structure{
		DB: p.db, Dir: p.settings.Dir, Review: p.Review, Imports: p.Imports, AnalysisPath: os.Getenv(structure.EnvAnalysisPath),
	}
	return nil
}
