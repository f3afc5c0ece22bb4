package agent_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"viewport/runner/agent"
)

func TestDetect(t *testing.T) {
	for line, want := range map[string]string{
		"claude": "claude", "/opt/bin/claude --resume x": "claude", "claude -p -- --help": "claude", "claude --model mcp": "claude",
		"claude --version": "", "claude mcp list": "", "claude --model opus doctor": "",
		"codex": "codex", "codex exec login": "codex", "codex -p login resume --last": "codex",
		"codex login": "", "codex -c a=b mcp list": "", "codex exec --help": "",
		"gemini -p mcp": "gemini", "gemini extensions list": "", "gemini --list-sessions": "",
		"viewport scripted-agent --tour": "scripted", "vim claude": "", "claudette": "", "": "",
	} {
		got := ""
		if a, ok := agent.Detect(strings.Fields(line)); ok {
			got = a.ID()
		}
		equal(t, line+": "+got, line+": "+want)
	}
}

func launchOf(t *testing.T, args ...string) agent.Launch {
	home := t.TempDir()
	return agent.Launch{Args: args, Env: []string{"HOME=" + home}, Cwd: home, Dir: t.TempDir(), Hook: []string{"/my tools/viewport", "hook"}}
}

func TestClaudeLaunchMergesOwnSettings(t *testing.T) {
	own := `{"model":"opus","hooks":{"Stop":[{"matcher":"mine"}]}}`
	for _, flags := range [][]string{{"--settings", own}, {"--settings=own.json"}} {
		l := launchOf(t, slices.Concat([]string{"claude"}, flags, []string{"--", "--settings"})...)
		must(t, writeFile(filepath.Join(l.Cwd, "own.json"), own, 0o600))
		got, err := adapter(t, "claude").Launch(l)
		must(t, err)
		path := filepath.Join(l.Dir, "claude-settings.json")
		equal(t, got.Args, []string{"claude", "--settings", path, "--", "--settings"})
		for _, part := range []string{`"model":"opus"`, `"Stop":[{"matcher":"mine"},{"hooks":[{"type":"command","command":"'/my tools/viewport' 'hook'"}]}]`} {
			if settings := readFile(t, path); !strings.Contains(settings, part) {
				t.Errorf("no %s in %s", part, settings)
			}
		}
	}
}

func TestCodexLaunchKeepsOwnOverrides(t *testing.T) {
	own := `{hooks=[{type="command",command="echo '}' \"{\""}]}`
	got, err := adapter(t, "codex").Launch(launchOf(t, "codex", "exec", "-c", "hooks.Stop=["+own+",]", `--config=hooks.state={"mine"={}}`, "--", "-c"))
	must(t, err)
	line := strings.Join(got.Args, " ")
	for _, part := range []string{"hooks.Stop=[" + own + `,{hooks=[`, `hooks.state={"mine"={},"/<session-flags>`, ":stop:1:0", ":pre_tool_use:0:0"} {
		if !strings.Contains(line, part) {
			t.Errorf("no %s in %s", part, line)
		}
	}
	equal(t, got.Args[len(got.Args)-3:], []string{"exec", "--", "-c"})
}

func TestLaunchRefuses(t *testing.T) {
	for line, cause := range map[string]string{
		"claude --settings missing.json": "missing.json",
		`claude --settings {"hooks":1}`:  "hooks",
		"claude --bare":                  "review mode needs hooks",
		"codex --remote ws://localhost":  "review mode needs hooks",
		"codex --disable hooks":          "review mode needs hooks",
		"codex -c hooks={}":              "hooks.EVENT",
		"gemini --sandbox":               "review mode needs hooks",
	} {
		l := launchOf(t, strings.Fields(line)...)
		l.Review = true
		_, err := adapter(t, l.Args[0]).Launch(l)
		failsWith(t, err, cause)
	}
}

// launchGemini returns the launch, the user's own folder and the run's.
func launchGemini(t *testing.T, files map[string]string) (l agent.Launch, own, private string) {
	l = launchOf(t, "gemini")
	own, private = filepath.Join(l.Cwd, ".gemini"), filepath.Join(l.Dir, "gemini-home", ".gemini")
	for name, content := range files {
		must(t, writeFile(filepath.Join(own, name), content, 0o600))
		must(t, os.Chtimes(filepath.Join(own, name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	l, err := adapter(t, "gemini").Launch(l)
	must(t, err)
	return l, own, private
}

func TestGeminiFinishKeepsWhatWasSaved(t *testing.T) {
	l, own, private := launchGemini(t, map[string]string{
		"settings.json": "{\n  // mine\n  \"ui\": {\"theme\": \"old\"}, \"gone\": 1\n}\n", "state.json": "old", "oauth_creds.json": "login",
	})
	settings := strings.NewReplacer(`"old"`, `"new"`, `"gone":1`, `"security":{"auth":1}`).Replace(readFile(t, private+"/settings.json"))
	must(t, os.Remove(private+"/state.json"))
	must(t, os.Remove(private+"/oauth_creds.json"))
	for name, content := range map[string]string{"settings.json": settings, "state.json": "new", "policies/auto.toml": "rule", "tmp/chat": "words"} {
		must(t, writeFile(filepath.Join(private, name), content, 0o600))
	}
	must(t, writeFile(own+"/settings.json", "{\n  // mine\n  \"ui\": {\"theme\": \"old\", \"meanwhile\": true}, \"gone\": 1\n}\n", 0o600))

	for range 2 {
		must(t, adapter(t, "gemini").Finish(l.Dir))
	}
	must(t, os.RemoveAll(l.Dir))
	equal(t, strings.Join(strings.Fields(readFile(t, own+"/settings.json")), ""), `{//mine"ui":{"theme":"new","meanwhile":true},"security":{"auth":1}}`)
	equal(t, []string{readFile(t, own+"/state.json"), readFile(t, own+"/policies/auto.toml"), readFile(t, own+"/tmp/chat")}, []string{"new", "rule", "words"})
	_, err := os.Stat(own + "/oauth_creds.json")
	equal(t, os.IsNotExist(err), true)
}

func TestGeminiFinishLeavesTheRestAlone(t *testing.T) {
	l, own, private := launchGemini(t, map[string]string{"oauth_creds.json": "login"})
	equal(t, readFile(t, private+"/oauth_creds.json"), "login")
	must(t, adapter(t, "gemini").Finish(l.Dir))
	equal(t, readFile(t, own+"/oauth_creds.json"), "login")
	_, err := os.Stat(own + "/settings.json")
	equal(t, os.IsNotExist(err), true)
	must(t, adapter(t, "gemini").Finish(t.TempDir()))
}
