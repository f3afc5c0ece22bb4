package agent

func (claude) Observe(Screen) Observation { return Observation{} }
