package agent

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Gemini takes hooks from no flag, so a run gets a home of its own: a copy of
// the user's settings with the hooks added, and links to all else. Beside that
// home lie a link to the real one and the settings as they were at launch.
const (
	geminiHomeName   = "gemini-home"
	geminiOriginName = "gemini-origin"
	geminiBaseName   = "gemini-settings.json"

	geminiFolder   = ".gemini"
	geminiSettings = "settings.json"
)

func (gemini) Launch(l Launch) (Launch, error) {
	if err := l.check(); err != nil {
		return l, err
	}
	origin := cmp.Or(l.getenv("GEMINI_CLI_HOME"), l.getenv("HOME"))
	if origin == "" {
		return l, errors.New("cannot find Gemini's settings: HOME is not set")
	}
	origin = resolve(l.Cwd, origin)
	own := filepath.Join(origin, geminiFolder)
	settings, err := readCommented(filepath.Join(own, geminiSettings))
	if err != nil {
		return l, err
	}
	if obstacle := geminiHookObstacle(l, settings); obstacle != "" {
		if l.Review {
			return l, fmt.Errorf("review mode needs hooks, which cannot run %s", obstacle)
		}
		return l, nil
	}
	if err := addGeminiHooks(settings, l.hookCommand()); err != nil {
		return l, fmt.Errorf("read %s: %w", filepath.Join(own, geminiSettings), err)
	}
	home := filepath.Join(l.Dir, geminiHomeName)
	if err := makeGeminiHome(home, origin, encode(settings)); err != nil {
		return l, fmt.Errorf("prepare Gemini's home: %w", err)
	}
	// Gemini saves this file by renaming, which would replace a link.
	const trust = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"
	l = l.withEnv(trust, cmp.Or(l.getenv(trust), filepath.Join(own, "trustedFolders.json")))
	return l.withEnv("GEMINI_CLI_HOME", home), nil
}

func geminiHookObstacle(l Launch, settings object) string {
	member := func(section, name string) string {
		members, _ := parseObject(settings[section]) // Gemini reports a malformed one
		return string(members[name])
	}
	on := func(value string) bool { return value != "" && !among(value, "0 false null") }
	switch {
	case member("hooksConfig", "enabled") == "false":
		return "while hooksConfig.enabled is false"
	case hasFlag(l.Args, "-s --sandbox") || on(cmp.Or(l.getenv("GEMINI_SANDBOX"), member("tools", "sandbox"))):
		return "inside Gemini's sandbox"
	}
	return ""
}

func makeGeminiHome(home, origin string, settings []byte) error {
	own, private := filepath.Join(origin, geminiFolder), filepath.Join(home, geminiFolder)
	// Sessions and checkpoints go straight to where they belong.
	for _, dir := range []string{filepath.Join(own, "tmp"), filepath.Join(own, "history"), private} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return errors.Join(
		linkEntries(origin, home, geminiFolder),
		linkEntries(own, private, geminiSettings),
		os.WriteFile(filepath.Join(private, geminiSettings), settings, 0o600),
		os.WriteFile(filepath.Join(home, "..", geminiBaseName), settings, 0o600),
		os.Symlink(origin, filepath.Join(home, "..", geminiOriginName)),
	)
}

func linkEntries(from, to, except string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if name := entry.Name(); name != except {
			err = errors.Join(err, os.Symlink(filepath.Join(from, name), filepath.Join(to, name)))
		}
	}
	return err
}

func (gemini) Finish(dir string) error {
	origin, err := os.Readlink(filepath.Join(dir, geminiOriginName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	home, base := filepath.Join(dir, geminiHomeName), filepath.Join(dir, geminiBaseName)
	settings := filepath.Join(geminiFolder, geminiSettings)
	err = errors.Join(
		carrySettings(base, filepath.Join(home, settings), filepath.Join(origin, settings)),
		carryLogout(home, origin, base),
		filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
			if name, _ := filepath.Rel(home, path); err == nil && entry.Type().IsRegular() && name != settings {
				return carryFile(path, filepath.Join(origin, name))
			}
			return err
		}),
	)
	if err != nil {
		return fmt.Errorf("keep what Gemini saved in %s: %w", home, err)
	}
	return nil
}

// carryFile copies a file that Gemini made, unless the user's own is newer.
func carryFile(from, to string) error {
	saved, err := os.Stat(from)
	if err != nil {
		return err
	}
	if own, err := os.Stat(to); err == nil && own.ModTime().After(saved.ModTime()) {
		return nil
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return replaceFile(to, data, saved.Mode().Perm())
}

// carryLogout removes a login whose link Gemini removed. One made since the
// launch, which is when base was written, is another session's.
func carryLogout(home, origin, base string) error {
	launch, err := os.Stat(base)
	if err != nil {
		return err
	}
	for _, name := range []string{"oauth_creds.json", "gemini-credentials.json"} {
		own := filepath.Join(origin, geminiFolder, name)
		_, linkErr := os.Lstat(filepath.Join(home, geminiFolder, name))
		if login, statErr := os.Stat(own); statErr == nil && errors.Is(linkErr, fs.ErrNotExist) && login.ModTime().Before(launch.ModTime()) {
			err = errors.Join(err, os.Remove(own))
		}
	}
	return err
}

// replaceFile writes through a link, as a managed dotfile often is one.
func replaceFile(path string, data []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, mode)
}
