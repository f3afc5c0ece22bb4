package runner

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"viewport/models"
	"viewport/runner/agent"
)

// commandLine gives the arguments to execute, and the command as a person would type it.
func commandLine(launch Launch, env environment) (args []string, text string, err error) {
	args, text = launch.Args, strings.TrimSpace(launch.Command)
	if strings.ContainsRune(text+strings.Join(args, ""), 0) {
		return nil, "", models.Invalid.Errorf("bad_command", "The command holds a NUL character, which no program can take.")
	}
	if len(args) > 0 {
		return args, Quote(args), nil
	}
	if text == "" {
		return nil, "", models.Invalid.Errorf("bad_command", "The command is empty. Give one to run.")
	}
	// A plain call of an agent skips the shell, so that its adapter can add the hooks.
	if words, err := shell.Fields(text, func(name string) string { return env[name] }); err == nil && isPlainCall(text) {
		if _, ok := agent.Detect(env.underAgentName(words)); ok {
			return words, text, nil
		}
	}
	return []string{"/bin/sh", "-c", text}, text, nil
}

// isPlainCall reports whether text is one command, with nothing that only a shell can do.
func isPlainCall(text string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) != 1 {
		return false
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	return ok && len(call.Assigns) == 0
}

// Quote writes arguments as a person would type them.
func Quote(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		word, err := syntax.Quote(arg, syntax.LangBash)
		if err != nil {
			word = strconv.Quote(arg)
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

// findProgram looks a program up as the run's own shell would, not as the server's.
func findProgram(name, cwd string, env environment) (string, error) {
	file, variable := env.agentFile(name)
	path, err := interp.LookPathDir(cwd, expand.ListEnviron(env.list()...), cmp.Or(file, name))
	if err != nil && file != "" {
		return "", models.Invalid.Errorf("command_not_found", "Cannot run %s: %s names no executable file. Correct or unset it.", name, variable)
	}
	if errors.Is(err, fs.ErrNotExist) || err != nil && !strings.Contains(name, "/") {
		return "", models.Invalid.Errorf("command_not_found", "Cannot run %s: %v.", name, err)
	}
	if err != nil {
		return "", models.Invalid.Errorf("cannot_run", "Cannot run %s: %v.", name, err)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(cwd, path)
	}
	return path, nil
}

// FindProgram looks a program up in an environment, as a launch would.
func FindProgram(name string, environ []string) (string, error) {
	return findProgram(name, "/", parseEnviron(environ))
}

// defaultName shortens a command to its first line, without the folder of its program.
func defaultName(command string) string {
	line, _, _ := strings.Cut(command, "\n")
	if program, rest, _ := strings.Cut(line, " "); filepath.IsAbs(program) {
		line = strings.TrimSpace(filepath.Base(program) + " " + rest)
	}
	if runes := []rune(line); len(runes) > 60 {
		return string(runes[:59]) + "…"
	}
	return line
}
