package agenttest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// setUpPi puts first on PATH the Node that install.sh may have fetched, whose own OpenSSL settings are out of reach.
// Pi asks before nothing.
func (a *Agent) setUpPi(t testing.TB, programs string) {
	a.Env = append(a.Env, "PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1", "OPENSSL_CONF=/dev/null",
		"PATH="+filepath.Join(programs, "../../node/bin")+":"+programs+":"+os.Getenv("PATH"))
	a.Args = append(a.Args, "--provider", "scripted", "--model", "scripted-1")
	a.Settings = []string{a.WriteFile(t, ".pi/agent/models.json", fmt.Sprintf(`{"providers": {"scripted": {
  "baseUrl": "%s/pi/v1", "api": "openai-completions", "apiKey": %q,
  "models": [{"id": "scripted-1", "cost": {"input": 1, "output": 2, "cacheRead": 0.1, "cacheWrite": 0}}]
}}}`, a.Model.URL, dummyKey))}
}

// setUpOpenCode has it ask before `touch`. With `-m scripted/gpt-5-scripted` it changes files by patch.
func (a *Agent) setUpOpenCode(t testing.TB) {
	a.Quit = "/exit"
	a.Env = append(a.Env, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true")
	a.Settings = []string{a.WriteFile(t, ".config/opencode/opencode.json", fmt.Sprintf(`{
  "$schema": "https://opencode.ai/config.json",
  "model": "scripted/scripted-1", "enabled_providers": ["scripted"], "autoupdate": false, "share": "disabled",
  "permission": {"bash": {"*": "allow", "touch *": "ask"}},
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/opencode/v1", "apiKey": %q},
    "models": {"scripted-1": {"cost": {"input": 1, "output": 2, "cache_read": 0.1}}, "gpt-5-scripted": {}}
  }}
}`, a.Model.URL, dummyKey))}
}

// setUpGrok installs no hooks.
func (a *Agent) setUpGrok(t testing.TB) {
	a.AsksBeforeEdits = true
	a.Env = append(a.Env, "XAI_API_KEY="+dummyKey)
	a.WriteFile(t, ".grok/config.toml", fmt.Sprintf(`[models]
default = "scripted"

[model.scripted]
model = "scripted-1"
base_url = "%s/grok/v1"
api_backend = "chat_completions"
api_key = %q
`, a.Model.URL, dummyKey))
}
