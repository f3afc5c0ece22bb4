package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// claude is the adapter for Claude Code.
type claude struct{ defaults }

func (claude) ID() string   { return "claude" }
func (claude) Name() string { return "Claude Code" }

func (claude) Traits() Traits {
	return Traits{
		AnswersPermissionByHook: true, EditsAtPermission: true, AllowSkipsDialog: true,
		InterruptKeys: keyEscape, ClearDraftKeys: keyCtrlC,
	}
}

func (claude) isSession(args []string) bool {
	return runs(args, "claude") && grammar{
		exits: "-h --help -v -V --version",
		valued: `--add-dir --agent --agents --append-system-prompt --effort --mcp-config --model -n --name
			--output-format --permission-mode --plugin-dir --session-id --setting-sources --settings --system-prompt`,
		commands: `accept-program agents attach auth auto-mode doctor gateway import install kill logs mcp plugin
			plugins purge respawn rm setup-token stop ultrareview update upgrade`,
	}.isSession(args)
}

// Launch passes the hooks in a settings file. Claude Code reads only the last
// --settings, so the user's own is merged into it.
func (claude) Launch(l Launch) (Launch, error) {
	if err := l.check(); err != nil {
		return l, err
	}
	args, own := cutFlag(l.Args, "--settings")
	settings, err := claudeSettings(own, l.Cwd)
	if err == nil {
		err = addClaudeHooks(settings, l.hookCommand(), hasFlag(args, "-p --print"))
	}
	if err != nil {
		return l, fmt.Errorf("read --settings: %w", err)
	}
	if l.Review && (hasFlag(args, "--bare --safe-mode") || string(settings["disableAllHooks"]) == "true") {
		return l, errors.New("review mode needs hooks, which --bare, --safe-mode and disableAllHooks turn off")
	}
	path := filepath.Join(l.Dir, "claude-settings.json")
	if err := os.WriteFile(path, encode(settings), 0o600); err != nil {
		return l, fmt.Errorf("write hook settings: %w", err)
	}
	l.Args = args
	return l.withFlags("--settings", path), nil
}

func claudeSettings(flagValues []string, cwd string) (object, error) {
	if len(flagValues) == 0 {
		return object{}, nil
	}
	value := flagValues[len(flagValues)-1]
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		return parseObject([]byte(value))
	}
	data, err := os.ReadFile(resolve(cwd, value))
	if err != nil {
		return nil, err
	}
	return parseObject(data)
}

func addClaudeHooks(settings object, command string, headless bool) error {
	handler := hookHandler{Type: "command", Command: command}
	if err := addHook(settings, handler, "SessionStart", "SessionEnd", "UserPromptSubmit",
		"PostToolUse", "PostToolUseFailure", "Stop", "StopFailure", "SubagentStop", "InstructionsLoaded"); err != nil {
		return err
	}
	handler.Timeout = int64(HookTimeout.Seconds())
	if headless { // it shows no dialog, so a permission hook that waited would be a prompt that it never had
		return addHook(settings, handler, "PreToolUse")
	}
	return addHook(settings, handler, "PreToolUse", "PermissionRequest")
}

// Type pastes in small pieces. Claude Code would hand a larger paste to the
// model marked as pasted material, not as the user's own words.
func (claude) Type(text string) []Keystroke {
	const pieceBytes, pieceNewlines, piecePause = 500, 2, 10 * time.Millisecond
	if text = typeable(text); text == "" {
		return nil
	}
	var keys []Keystroke
	start, newlines := 0, 0
	for i, r := range text {
		if i-start >= pieceBytes || newlines == pieceNewlines {
			keys = append(keys, paste(text[start:i], piecePause))
			start, newlines = i, 0
		}
		if r == '\n' {
			newlines++
		}
	}
	return append(keys, paste(text[start:], submitPause), Keystroke{Data: []byte(keyEnter)})
}
