package main

import (
	"context"
	"errors"

	"viewport/models"
	"viewport/runner/alert"
	"viewport/runner/gate"
)

// startAlerts starts what acts on runs and decisions by itself: the commit gate, and alerts.
func (p *parts) startAlerts() (err error) {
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
	p.Alerts = alert.Start(p.Runner)
	p.onClose(p.Alerts.Close)
	return errors.Join(p.startArch(), p.startTasks(), p.startPackages(), p.startActions())
}
