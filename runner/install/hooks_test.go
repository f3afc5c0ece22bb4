package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"
)

func hooksCalling(path, program string) []Edit {
	groups := fmt.Sprintf(`[{"hooks":[{"type":"command","command":"%s 'hook' '--installed'"}]}]`, program)
	return []Edit{Hooks{Path: path, Mark: "'--installed'", Groups: json.RawMessage(`{"Stop":` + groups + `,"Start":` + groups + `}`)}.Edit()}
}

// settingsText draws settings in any layout, with comments and trailing commas.
func settingsText(t *rapid.T) string {
	gap := func() string {
		return rapid.SampledFrom([]string{"", " ", "\n", "\n\t", "\r\n    ", " // note\n", "/* note */", "\n// note\n  "}).Draw(t, "gap")
	}
	wrap := func(brackets string, items ...string) string {
		var kept []string
		for _, item := range items {
			if rapid.Bool().Draw(t, "kept") {
				kept = append(kept, gap()+item)
			}
		}
		comma := ""
		if len(kept) > 0 && rapid.Bool().Draw(t, "comma") {
			comma = ","
		}
		return brackets[:1] + strings.Join(kept, ",") + comma + gap() + brackets[1:]
	}
	groups := func() string { return wrap("[]", `{"hooks":`+wrap("[]", `{"command":"mine"}`)+`}`, `{"matcher":"x"}`) }
	return gap() + wrap("{}", `"model":"a"`, `"hooks":`+wrap("{}", `"Stop":`+groups(), `"Other":`+groups()), `"z":[1]`) + gap()
}

func TestAddAndRemoveKeepAllElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	rapid.Check(t, func(t *rapid.T) {
		step := func(apply func([]Edit) ([]string, error), program string) string {
			if _, err := apply(hooksCalling(path, program)); err != nil {
				t.Fatal(err)
			}
			content, _ := os.ReadFile(path)
			if _, err := hujson.Parse(content); err != nil {
				t.Fatalf("%v in %s", err, content)
			}
			return string(content)
		}
		put := func(content string) {
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		original := settingsText(t)
		put(original)
		added := step(Add, "old")
		if json.Valid([]byte(original)) && !json.Valid([]byte(added)) {
			t.Fatalf("plain JSON became %s", added)
		}
		if moved := step(Add, "new"); strings.Count(moved, "new 'hook'") != 2 || strings.Contains(moved, "old 'hook'") {
			t.Fatalf("after the program moved: %s", moved)
		}
		if got := step(Remove, "new"); got != original {
			t.Fatalf("%q became %q", original, got)
		}

		put(step(Add, "old") + " ") // an edit, so the backup is of no use
		got := step(Remove, "old")
		for _, word := range []string{"mine", "matcher", "model", "Other", "--installed"} {
			if strings.Count(got, word) != strings.Count(original, word) {
				t.Fatalf("%q became %q", original, got)
			}
		}
		if strings.Count(got, "note") != strings.Count(original, "note") || json.Valid([]byte(original)) && !json.Valid([]byte(got)) {
			t.Fatalf("%q became %q", original, got)
		}
	})
}
