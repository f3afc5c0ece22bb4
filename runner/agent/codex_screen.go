package agent

func (codex) Observe(Screen) Observation { return Observation{} }
