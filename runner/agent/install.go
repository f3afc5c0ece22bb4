package agent

import (
	"cmp"
	"path/filepath"
	"strings"

	"viewport/runner/install"
	"viewport/static/plugins"
)

// InstalledFlag marks the command of a hook that `viewport install` has added.
const InstalledFlag = "--installed"

// Installer is an Adapter whose hooks can be added to the user's own settings for good.
type Installer interface {
	// Edits says how. Of the launch, only Env and Hook count.
	Edits(Launch) []install.Edit
}

// IsStandIn reports whether an adapter is that of the scripted agent, which has no settings.
func IsStandIn(adapter Adapter) bool { return adapter == scripted{} }

// CallsHeadless reports whether the agent that calls a hook with this environment is known to have no interface.
func CallsHeadless(adapter Adapter, getenv func(string) string) bool {
	_, isClaude := adapter.(claude)
	return isClaude && strings.HasPrefix(getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk")
}

// Borrowed reports whether an installed hook is called by another agent than its own. Grok runs Claude Code's too.
func Borrowed(adapter Adapter, getenv func(string) string) bool {
	_, isGrok := adapter.(grok)
	return !isGrok && getenv("GROK_HOOK_EVENT") != ""
}

// Folder gives the folder that a variable names, or else the usual one under the home folder.
func (l Launch) Folder(variable string, usual ...string) string {
	return cmp.Or(l.getenv(variable), filepath.Join(l.getenv("HOME"), filepath.Join(usual...)))
}

// installedHooks gives the hooks that a launch would add to empty settings.
func installedHooks(path string, add func(settings object) error) install.Hooks {
	settings := object{}
	_ = add(settings) // only the user's own settings can make it fail
	return install.Hooks{Path: path, Groups: settings["hooks"], Mark: "'" + InstalledFlag + "'"}
}

func (claude) Edits(l Launch) []install.Edit {
	path := filepath.Join(l.Folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
	return []install.Edit{installedHooks(path, func(settings object) error { return addClaudeHooks(settings, l.hookCommand(), false) }).Edit()}
}

func (gemini) Edits(l Launch) []install.Edit {
	path := filepath.Join(l.Folder("GEMINI_CLI_HOME"), geminiFolder, geminiSettings)
	// Gemini would deny every tool once the program is gone, since the shell then exits with 127.
	command := l.hookCommand() + " || test $? != 2 || exit 2"
	return []install.Edit{installedHooks(path, func(settings object) error { return addGeminiHooks(settings, command) }).Edit()}
}

func (grok) Edits(l Launch) []install.Edit {
	return []install.Edit{installedHooks(l.grokHooks(), func(settings object) error {
		handler := hookHandler{Type: "command", Command: l.hookCommand(), Timeout: int64(HookTimeout.Seconds())}
		return addHook(settings, handler, "SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse",
			"PostToolUseFailure", "Stop", "StopFailure", "StopCancelled", "SubagentStop")
	}).Edit()}
}

func (l Launch) grokHooks() string {
	return filepath.Join(l.Folder("GROK_HOME", ".grok"), "hooks", "viewport.json")
}

func (p pi) Edits(l Launch) []install.Edit {
	return pluginEdits(l, p.ID(), l.Folder("PI_CODING_AGENT_DIR", ".pi", "agent"), "extensions", "default")
}

func (o opencode) Edits(l Launch) []install.Edit {
	return pluginEdits(l, o.ID(), filepath.Join(l.Folder("XDG_CONFIG_HOME", ".config"), "opencode"), "plugins", "Viewport")
}

// pluginEdits puts a plugin in a folder of its own, and one line that loads it where the agent looks. No setting changes.
func pluginEdits(l Launch, name, home, scanned, export string) []install.Edit {
	loader := "export { " + export + ` } from "../viewport/` + name + `/viewport.js";`
	return append(install.Folder(filepath.Join(home, "viewport"), plugins.Files(name, l.Hook)),
		install.Script(filepath.Join(home, scanned, "viewport.js"), loader))
}
