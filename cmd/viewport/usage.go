package main

import "viewport/runner/usage"

func (p *parts) startUsage() (err error) {
	if p.Usage, err = usage.Start(p.db, p.Runner.Feed, p.settings.Dir); err == nil {
		p.onClose(p.Usage.Close)
	}
	return err
}
