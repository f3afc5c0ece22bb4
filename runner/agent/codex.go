package agent

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// codex is the adapter for the Codex CLI.
type codex struct{ defaults }

func (codex) ID() string   { return "codex" }
func (codex) Name() string { return "Codex" }

func (codex) Traits() Traits {
	return Traits{
		AsksToLeaveSandbox: true, ReportsInterrupts: true, StartsSessionAtPrompt: true,
		InterruptKeys: keyEscape, ClearDraftKeys: keyCtrlC,
	}
}

func (codex) isSession(args []string) bool {
	return runs(args, "codex") && grammar{
		exits: "-h --help -V --version",
		valued: `-a --ask-for-approval --add-dir -c --config -C --cd --disable --enable --env -i --image
			--local-provider -m --model -p --profile --remote --remote-auth-token-env -s --sandbox`,
		commands: `agents app app-server apply archive cloud completion debug delete doctor exec-server features help
			login logout mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control sandbox
			unarchive update`,
	}.isSession(args)
}

type codexHook struct {
	event, trustName string
	// timeout is in seconds. Codex allows very little at an interrupt or exit.
	timeout int
}

func codexHooks() []codexHook {
	person := int(HookTimeout.Seconds())
	return []codexHook{
		{"SessionStart", "session_start", 600},
		{"SessionEnd", "session_end", 1},
		{"UserPromptSubmit", "user_prompt_submit", 600},
		{"PreToolUse", "pre_tool_use", person},
		{"PermissionRequest", "permission_request", person},
		{"PostToolUse", "post_tool_use", 600},
		{"Stop", "stop", 600},
		{"SubagentStart", "subagent_start", 600},
		{"SubagentStop", "subagent_stop", 600},
		{"Interrupt", "interrupt", 1},
	}
}

func (h codexHook) trustedHash(command string) string {
	identity := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]}`,
		h.trustName, tomlString(command), h.timeout)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))
}

// Launch passes the hooks as -c overrides and trusts exactly those, by hash.
// An override also keeps Codex off its shared server, whose hooks would run
// with another launch's environment.
func (codex) Launch(l Launch) (Launch, error) {
	if err := l.check(); err != nil {
		return l, err
	}
	// Overrides after a subcommand would displace those before it, so all go first.
	args, overrides := cutFlag(l.Args, "-c", "--config")
	_, disabled := cutFlag(args, "--disable")
	if l.Review && (hasFlag(args, "--remote --cloud") || slices.Contains(disabled, "hooks") || overrideOf(overrides, "features.hooks") == "false") {
		return l, errors.New("review mode needs hooks, which do not run here with --remote, --cloud or --disable hooks")
	}
	if overrideOf(overrides, "hooks") != "" {
		return l, errors.New("cannot add hooks to `-c hooks=…`: give each event as `-c hooks.EVENT=…`")
	}
	command := tomlString(l.hookCommand())
	trust := overrideOf(overrides, "hooks.state")
	for _, hook := range codexHooks() {
		group := fmt.Sprintf(`{hooks=[{type="command",command=%s,timeout=%d}]}`, command, hook.timeout)
		groups, index := appendInline(overrideOf(overrides, "hooks."+hook.event), "[]", group)
		overrides = append(overrides, "hooks."+hook.event+"="+groups)

		trust, _ = appendInline(trust, "{}", fmt.Sprintf(`"/<session-flags>/config.toml:%s:%d:0"={trusted_hash=%q}`,
			hook.trustName, index, hook.trustedHash(l.hookCommand())))
	}
	overrides = append(overrides, "hooks.state="+trust)
	if l.Review {
		// Otherwise the model is told after 30 s that the call is still running, and may end its turn.
		overrides = append(overrides, "features.code_mode.default_exec_yield_time_ms="+strconv.FormatInt(HookTimeout.Milliseconds(), 10))
	}
	var flags []string
	for _, override := range overrides {
		flags = append(flags, "-c", override)
	}
	l.Args = args
	return l.withFlags(flags...), nil
}

func overrideOf(overrides []string, key string) string {
	for _, override := range slices.Backward(overrides) {
		if name, value, _ := strings.Cut(override, "="); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// tomlString quotes a command for TOML and for the JSON that Codex hashes, in
// which nothing more than this is escaped.
func tomlString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\r", `\r`).Replace(text) + `"`
}

// appendInline adds item to an inline TOML array or table, which is empty if
// list is. It also returns how many tables the list held before.
func appendInline(list, empty, item string) (string, int) {
	if len(list) < len(empty) {
		list = empty
	}
	inner := strings.Trim(list[1:len(list)-1], ", \t\n")
	tables, depth, quote := 0, 0, byte(0)
	for i := 0; i < len(inner); i++ {
		switch c := inner[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				tables++
			}
		}
	}
	if inner != "" {
		inner += ","
	}
	return list[:1] + inner + item + list[len(list)-1:], tables
}
