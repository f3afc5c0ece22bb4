package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const geminiHookName = "viewport"

func addGeminiHooks(settings object, command string) error {
	removeGeminiHooks(settings) // a run started inside another inherits its home
	handler := hookHandler{Type: "command", Name: geminiHookName, Command: command}
	if err := addHook(settings, handler, "SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent", "AfterTool", "Notification"); err != nil {
		return err
	}
	handler.Timeout = HookTimeout.Milliseconds()
	return addHook(settings, handler, "BeforeTool")
}

func removeGeminiHooks(settings object) {
	hooks, err := parseObject(settings["hooks"])
	if err != nil {
		return
	}
	for event, data := range hooks {
		var groups []json.RawMessage
		if json.Unmarshal(data, &groups) != nil {
			continue
		}
		groups = slices.DeleteFunc(groups, func(data json.RawMessage) bool {
			var group hookGroup
			return json.Unmarshal(data, &group) == nil && len(group.Hooks) == 1 && group.Hooks[0].Name == geminiHookName
		})
		if hooks[event] = encode(groups); len(groups) == 0 {
			delete(hooks, event)
		}
	}
	if settings["hooks"] = encode(hooks); len(hooks) == 0 {
		delete(settings, "hooks")
	}
}

// parseCommented reads JSON with comments. A missing or blank file is empty.
func parseCommented(path string) (hujson.Value, object, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return hujson.Value{}, nil, err
	}
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}\n")
	}
	document, err := hujson.Parse(data)
	if err != nil {
		return document, nil, fmt.Errorf("read %s: %w", path, err)
	}
	plain := document.Clone()
	plain.Standardize()
	members, err := parseObject(plain.Pack())
	if err != nil {
		return document, nil, fmt.Errorf("read %s: %w", path, err)
	}
	return document, members, nil
}

func readCommented(path string) (object, error) {
	_, members, err := parseCommented(path)
	return members, err
}

// carrySettings makes in the user's file the changes that Gemini made to its
// copy, such as a chosen login or theme. If there are none it writes nothing.
func carrySettings(basePath, savedPath, ownPath string) error {
	if _, err := os.Stat(savedPath); err != nil {
		return err
	}
	base, baseErr := readCommented(basePath)
	saved, savedErr := readCommented(savedPath)
	document, own, ownErr := parseCommented(ownPath)
	if err := errors.Join(baseErr, savedErr, ownErr); err != nil {
		return err
	}
	removeGeminiHooks(base)
	removeGeminiHooks(saved)
	changes := settingChanges("", base, saved, own)
	if len(changes) == 0 {
		return nil
	}
	if err := document.Patch(encode(changes)); err != nil {
		return fmt.Errorf("update %s: %w", ownPath, err)
	}
	return replaceFile(ownPath, document.Pack(), 0o600)
}

// settingChange is an operation of a JSON Patch.
type settingChange struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

func settingChanges(path string, base, saved, own object) []settingChange {
	var changes []settingChange
	names := slices.Concat(slices.Collect(maps.Keys(base)), slices.Collect(maps.Keys(saved)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if sameJSON(base[name], saved[name]) || sameJSON(own[name], saved[name]) {
			continue
		}
		at := path + "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(name)
		baseMembers, _ := parseObject(base[name])
		savedMembers, savedErr := parseObject(saved[name])
		ownMembers, _ := parseObject(own[name])
		switch {
		case savedErr == nil && bytes.HasPrefix(own[name], []byte("{")):
			changes = append(changes, settingChanges(at, baseMembers, savedMembers, ownMembers)...)
		case saved[name] == nil:
			changes = append(changes, settingChange{Op: "remove", Path: at})
		default:
			changes = append(changes, settingChange{"add", at, saved[name]})
		}
	}
	return changes
}

func sameJSON(a, b json.RawMessage) bool {
	var x, y any
	_, _ = json.Unmarshal(a, &x), json.Unmarshal(b, &y) // a missing member stays nil
	return reflect.DeepEqual(x, y)
}
