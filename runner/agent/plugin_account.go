package agent

func (pi) LeftOut() string { return "" }

func (opencode) LeftOut() string {
	return "OpenCode does not report the call that makes a session's title, and names each model as it is configured."
}
