package agent

// ScriptedCommand is the subcommand that runs the scripted agent.
const ScriptedCommand = "scripted-agent"

// scripted is the adapter for the stand-in agent of tests and the demo, which
// follows Claude Code in its hooks and in the outline of its screen.
type scripted struct{ claude }

func (scripted) ID() string   { return "scripted" }
func (scripted) Name() string { return "Scripted agent" }

func (scripted) isSession(args []string) bool {
	return len(args) > 1 && args[1] == ScriptedCommand
}

// ScriptedHookVariable holds the scripted agent's hook command, as a shell line.
const ScriptedHookVariable = "VIEWPORT_SCRIPTED_HOOK"

func (scripted) Launch(l Launch) (Launch, error) {
	return l.withEnv(ScriptedHookVariable, l.hookCommand()), l.check()
}

func (s scripted) Type(text string) []Keystroke { return s.defaults.Type(text) }
