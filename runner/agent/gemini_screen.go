package agent

func (gemini) Observe(Screen) Observation { return Observation{} }
