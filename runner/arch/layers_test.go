package arch

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"viewport/runner/config"
)

func writing(text string) func(string) error {
	return func(path string) error { return os.WriteFile(path, []byte(text), 0o644) }
}

func load(t *testing.T, create func(path string) error) (Layers, error) {
	t.Helper()
	root := t.TempDir()
	if err := create(filepath.Join(root, settingsFile)); err != nil {
		t.Fatal(err)
	}
	return LoadLayers(root, config.DecodeJSON)
}

func TestOwnRulesComeBeforeBuiltInOnes(t *testing.T) {
	own := "\ufeff" + `{"layers": {"Frontend": ["./Shop/**"], "backend": ["shop/api/", "*.rb", "café"], "unclassified": ["fixtures"]}}`
	for settings, want := range map[string]map[string]string{
		"": {
			"api/cart.go": Backend, "src/Components/a.js": Frontend, "deploy/migrations/1.sql": Infra, "Dockerfile": Infra,
			"rapid/apiary.go": Unclassified, "a.tsx": Frontend, "README.md": Unclassified,
		},
		own: {
			"cafe\u0301/a": Backend, "shop/a.js": Frontend, "x/shop/api/a.js": Backend, "web/a.rb": Backend, "api/fixtures/a": Unclassified,
			"k8s/a": Infra,
		},
	} {
		layers, err := load(t, writing(settings))
		for path, layer := range want {
			if got := layers.Of(path); got != layer || err != nil {
				t.Errorf("%s is %s (%v), want %s", path, got, err, layer)
			}
		}
	}
}

func TestBadSettingsAreNamedAndLeaveTheBuiltInRules(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	if err := writing(`{"layers": {"infra": ["api"]}}`)(outside); err != nil {
		t.Fatal(err)
	}
	for cause, create := range map[string]func(string) error{
		"escapes":       func(path string) error { return os.Symlink(outside, path) },
		"regular file":  func(path string) error { return syscall.Mkfifo(path, 0o644) },
		"larger than":   writing(strings.Repeat(" ", maxSettingsBytes+1)),
		"line 2":        writing("{\n,}"),
		"is no layer":   writing(`{"layers": {"data": []}}`),
		"is no pattern": writing(`{"layers": {"infra": ["api", "a/["]}}`),
		"more than":     writing(`{"layers": {"infra": [` + strings.Repeat(`"api",`, maxPatterns) + `"api"]}}`),
	} {
		layers, err := load(t, create)
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), settingsFile) || layers.Of("api/a") != Backend {
			t.Errorf("want %q, got %v and the layer %s", cause, err, layers.Of("api/a"))
		}
	}
}
