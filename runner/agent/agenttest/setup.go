// Package agenttest runs real coding agents against a scripted model.
//
// install.sh fetches the pinned agents, and isolate.sh runs a test binary with
// no network, no environment and no privileges. New refuses to work outside it,
// so a test can never start the machine's own agent or spend its account.
package agenttest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
)

// IDs returns the adapter ids of the agents that take hooks per launch and ask before they act.
func IDs() []string { return []string{"claude", "codex", "gemini"} }

// PluginIDs returns those of the agents that report through a plugin. New can set up both lists, and grok.
func PluginIDs() []string { return []string{"opencode", "pi"} }

// Agent is a real agent, ready to start with an empty home and a dummy key. It
// trusts Project, and asks before it runs an Escalated command.
type Agent struct {
	Model *Model
	// Args starts the pinned program's terminal interface. Env is the whole
	// environment for it.
	Args, Env []string
	// Project is an empty folder to work in.
	Home, Project string
	// Settings are the files that a run must leave as they are, or missing.
	Settings []string
	// AsksBeforeEdits reports that writes and edits need approval too.
	AsksBeforeEdits bool
	// Quit is the slash command that ends the agent.
	Quit string
}

const dummyKey = "a-dummy-key-for-the-scripted-model"

// New sets up the agent with that adapter id.
func New(t testing.TB, id string) *Agent {
	t.Helper()
	programs := os.Getenv("VIEWPORT_TEST_AGENTS")
	if err := checkIsolation(programs); err != nil {
		t.Fatalf("real agents run only under agenttest/isolate.sh: %v", err)
	}
	// Not under /tmp, where Codex will not keep a home and always allows writes.
	home, err := os.MkdirTemp(os.Getenv("HOME"), id)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) }) // the isolation ends with whatever remains
	a := &Agent{Home: home, Project: filepath.Join(home, "project"), Args: []string{filepath.Join(programs, id)}, Quit: "/quit"}
	if err := os.Mkdir(a.Project, 0o700); err != nil {
		t.Fatal(err)
	}
	a.Model = NewModel(t, a.Project)
	a.Env = []string{
		"HOME=" + home, "PATH=" + programs + ":" + os.Getenv("PATH"), "USER=tester", "SHELL=/bin/bash",
		"LANG=C.UTF-8", "TERM=xterm-256color", "COLORTERM=truecolor",
	}
	switch id {
	case "claude":
		a.setUpClaude(t)
	case "codex":
		a.setUpCodex(t)
	case "gemini":
		a.setUpGemini(t)
	case "grok":
		a.setUpGrok(t)
	case "opencode":
		a.setUpOpenCode(t)
	case "pi":
		a.setUpPi(t, programs)
	default:
		t.Fatalf("no real agent is called %q", id)
	}
	return a
}

func checkIsolation(programs string) error {
	if programs == "" {
		return errors.New("VIEWPORT_TEST_AGENTS is not set")
	}
	if os.Getuid() == 0 {
		return errors.New("running as root")
	}
	interfaces, err := net.Interfaces()
	for _, link := range interfaces {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network interface %s is up", link.Name)
		}
	}
	return err
}

// WriteFile writes a file under Home and returns its path.
func (a *Agent) WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(a.Home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// ReadSettings returns the content of each of Settings that exists.
func (a *Agent) ReadSettings() map[string]string {
	contents := map[string]string{}
	for _, path := range a.Settings {
		if data, err := os.ReadFile(path); err == nil {
			contents[path] = string(data)
		}
	}
	return contents
}

func (a *Agent) setUpClaude(t testing.TB) {
	a.Quit, a.AsksBeforeEdits = "/exit", true
	a.Args = append(a.Args, "--permission-mode", "manual")
	a.Env = append(a.Env, "ANTHROPIC_BASE_URL="+a.Model.URL, "ANTHROPIC_API_KEY="+dummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1")
	// Claude Code keeps its own state in this file, so it is none of Settings.
	a.WriteFile(t, ".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "theme": "dark",
		"customApiKeyResponses": {"approved": [%q]}, "projects": {%q: {"hasTrustDialogAccepted": true}}}`,
		dummyKey[len(dummyKey)-20:], a.Project))
	a.Settings = []string{
		a.WriteFile(t, ".claude/settings.json", "{}\n"),
		filepath.Join(a.Project, ".claude/settings.json"), filepath.Join(a.Project, ".claude/settings.local.json"),
	}
}

func (a *Agent) setUpCodex(t testing.TB) {
	a.Env = append(a.Env, "SCRIPTED_KEY="+dummyKey)
	a.Settings = []string{a.WriteFile(t, ".codex/config.toml", fmt.Sprintf(`model_provider = "scripted"
approval_policy = "on-request"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics.enabled = false
# Or Codex would save these on its first start.
tui.screen_reader_detection_done = true
tui.show_tooltips = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"

[projects.%q]
trust_level = "trusted"
`, a.Model.URL, a.Project)), filepath.Join(a.Home, ".codex/hooks.json")}
}

func (a *Agent) setUpGemini(t testing.TB) {
	a.AsksBeforeEdits = true
	a.Env = append(a.Env, "GOOGLE_GEMINI_BASE_URL="+a.Model.URL, "GEMINI_API_KEY="+dummyKey)
	a.Settings = []string{
		a.WriteFile(t, ".gemini/settings.json", `{
  // Gemini allows comments here.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false}
}
`),
		a.WriteFile(t, ".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, a.Project)),
		filepath.Join(a.Project, ".gemini/settings.json"),
	}
}
