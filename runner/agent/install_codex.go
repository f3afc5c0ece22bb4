package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"viewport/runner/install"
)

const codexTrustMark = " # added by viewport install"

// Edits also trusts exactly these hooks, by hash. Codex would otherwise stop at a dialog about them.
func (codex) Edits(l Launch) []install.Edit {
	home := l.Folder("CODEX_HOME", ".codex")
	if resolved, err := filepath.EvalSymlinks(home); err == nil && l.getenv("CODEX_HOME") != "" {
		home = resolved // as Codex does
	}
	hooks := installedHooks(filepath.Join(home, "hooks.json"), func(settings object) (err error) {
		for _, hook := range codexHooks() {
			err = errors.Join(err, addHook(settings, hookHandler{Type: "command", Command: l.hookCommand(), Timeout: int64(hook.timeout)}, hook.event))
		}
		return err
	})
	trust := func(config []byte) ([]byte, error) {
		places, err := hooks.Places()
		if err != nil {
			return nil, err
		}
		var tables []byte
		rest := withoutCodexTables(config, `"[^\n]*"`, codexTrustMark)
		for _, hook := range codexHooks() {
			at := places[hook.event]
			key := tomlString(fmt.Sprintf("%s:%s:%d:%d", hooks.Path, hook.trustName, at.Group, at.Handler))
			rest = withoutCodexTables(rest, regexp.QuoteMeta(key), "") // that of a hook which once had this place
			tables = fmt.Appendf(tables, "\n[hooks.state.%s]\ntrusted_hash = %q%s\n", key, hook.trustedHash(l.hookCommand()), codexTrustMark)
		}
		return checkedTOML(config, slices.Concat(rest, tables))
	}
	return []install.Edit{hooks.Edit(), {Path: filepath.Join(home, "config.toml"), Add: trust, Remove: func(config []byte) ([]byte, error) {
		return checkedTOML(config, withoutCodexTables(config, `"[^\n]*"`, codexTrustMark))
	}}}
}

// withoutCodexTables removes the trust entries whose key matches a pattern, and whose hash is followed by mark.
func withoutCodexTables(config []byte, key, mark string) []byte {
	const enabled = `(enabled = \w+\r?\n)?`
	table := `(?m)(\r?\n)?^\[hooks\.state\.` + key + `\]\r?\n` + enabled + `trusted_hash = "[^"\n]*"` + mark + `\r?\n` + enabled
	if len(config) == 0 {
		return config // ReplaceAll would give nil for an empty file, which stands for no file
	}
	return regexp.MustCompile(table).ReplaceAll(config, nil)
}

func checkedTOML(before, after []byte) ([]byte, error) {
	err := toml.Unmarshal(before, new(any))
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return nil, err
	}
	if err := toml.Unmarshal(after, new(any)); err != nil {
		return nil, fmt.Errorf("hooks.state is written in a form that cannot be edited; write it as [hooks.state.KEY] tables: %w", err)
	}
	return after, nil
}
