package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	targets "viewport/runner/install/target"
)

// homeFiles gives the content of each file in the home folder, outside the project.
func (w *world) homeFiles() map[string]string {
	files := map[string]string{}
	must(w.t, filepath.WalkDir(w.home, func(path string, entry fs.DirEntry, err error) error {
		if path == w.project {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, w.home)] = entry.Type().String() + readFile(w.t, path)
		}
		return err
	}))
	return files
}

func TestInstallThenUninstallGivesTheOriginalBytesBack(t *testing.T) {
	for _, settings := range []map[string]string{{}, {".codex/config.toml": ""}, {
		".claude/settings.json": "\ufeff{\r\n\t\"model\":\"opus\",\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}], \"SessionEnd\": []}\r\n}",
		".gemini/settings.json": "{\n  \"theme\": \"dark\" // mine\n}\n",
		".codex/hooks.json":     "",
		".codex/config.toml":    "# mine\nmodel = \"o3\"",
	}} {
		w := newWorld(t)
		for name, content := range settings {
			w.write("../"+name, content)
		}
		before := w.homeFiles()
		for _, target := range targets.All() {
			wantText(t, w.viewport("install", target), "Installed for "+target)
			installed := w.homeFiles()
			wantText(t, w.viewport("install", target), "Already installed")
			wantEqual(t, "a second install's changes", cmp.Diff(installed, w.homeFiles()), "")
			for name, content := range settings {
				if strings.HasPrefix(name, "."+target) {
					wantEqual(t, "the backup", w.read("../"+name+".before-viewport"), content)
				}
			}
			wantText(t, w.viewport("uninstall", target), "Uninstalled for "+target)
			wantEqual(t, "what "+target+" left", cmp.Diff(before, w.homeFiles()), "")
			wantText(t, w.viewport("uninstall", target), "Not installed")
		}
	}
}

func TestUninstallKeepsLaterEditsAndLinks(t *testing.T) {
	w := newWorld(t)
	w.write("../dotfiles/claude.json", "{\n    \"model\": \"opus\"\n}\n")
	w.sh("mkdir ../.claude && chmod 640 ../dotfiles/claude.json && ln -s ../dotfiles/claude.json ../.claude/settings.json")
	w.viewport("install", "claude")
	wantText(t, w.read("../dotfiles/claude.json"), "\"opus\",\n    \"hooks\": {\n        \"InstructionsLoaded\": [\n            {\n")
	w.sh(`sed 's/"opus"/"sonnet"/' ../dotfiles/claude.json > ../edited && cat ../edited > ../dotfiles/claude.json`)
	w.viewport("uninstall", "claude")
	wantEqual(t, "the settings", w.read("../dotfiles/claude.json"), "{\n    \"model\": \"sonnet\"\n}\n")
	wantText(t, w.sh("ls -l ../.claude/settings.json ../dotfiles/claude.json"), "-> ../dotfiles/claude.json", "-rw-r-----")

	w.viewport("install", "codex")
	w.sh(`printf '\n[projects."/a"]\ntrust_level = "trusted"\n' >> ../.codex/config.toml`)
	w.viewport("uninstall", "codex")
	wantEqual(t, "Codex's settings", w.read("../.codex/config.toml"), "\n[projects.\"/a\"]\ntrust_level = \"trusted\"\n")
}

func TestInstallRefusesWhatItCannotParse(t *testing.T) {
	for _, c := range []struct{ target, name, content, cause string }{
		{"claude", ".claude/settings.json", "{\n\"model\": opus}", "line 2"},
		{"claude", ".claude/settings.json", "[]", "JSON object"},
		{"gemini", ".gemini/settings.json", `{"hooks": {"BeforeTool": {}}}`, "hooks.BeforeTool is not a list"},
		{"codex", ".codex/config.toml", "a = 1\nmodel = ", "line 2"},
		{"codex", ".codex/config.toml", "hooks = { state = {} }\n", "cannot be edited"},
		{"pi", ".pi/agent/extensions/viewport.js", "// mine", "not Viewport's"},
	} {
		w := newWorld(t)
		w.write("../"+c.name, c.content)
		before := w.homeFiles()
		_, stderr, code := w.try("", "install", c.target)
		wantEqual(t, "the exit code", code, 1)
		wantText(t, stderr, "nothing was changed", c.name, c.cause)
		wantEqual(t, "what changed", cmp.Diff(before, w.homeFiles()), "")
	}
}

func TestGeminiHookOutlivesTheProgram(t *testing.T) {
	w := newWorld(t)
	w.viewport("install", "gemini")
	type groups []struct{ Hooks []struct{ Command string } }
	command := decode[struct{ Hooks map[string]groups }](t, w.read("../.gemini/settings.json")).Hooks["BeforeTool"][0].Hooks[0].Command
	must(t, os.Remove(filepath.Join(w.home, "../bin/viewport")))
	wantText(t, w.sh(command), "not found") // and it exits with 0, where 127 would deny the tool
}

func TestDoctorChecksInstalledHooks(t *testing.T) {
	w := newWorld(t)
	for _, target := range []string{"claude", "codex", "pi"} {
		w.viewport("install", target)
	}
	report, code := w.doctor()
	wantEqual(t, "the exit code", code, 0)
	wantText(t, report, "ok claude hooks", "ok codex hooks", "ok pi hooks")

	w.write("../.claude/settings.json", strings.ReplaceAll(w.read("../.claude/settings.json"), "bin/viewport", "old/viewport"))
	w.write("../.codex/config.toml", "")
	report, _ = w.doctor()
	wantText(t, report, "FAULT claude hooks", "viewport install claude", "FAULT codex hooks")
	w.viewport("install", "claude")
	w.viewport("install", "codex")
	_, code = w.doctor()
	wantEqual(t, "the exit code after the remedy", code, 0)
}
