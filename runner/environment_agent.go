package runner

import (
	"context"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/config"
)

// agentFile gives the file that VIEWPORT_<AGENT>_BIN names for a program, if the program is an agent.
func (e environment) agentFile(program string) (file, variable string) {
	adapter, ok := agent.Program(program)
	if !ok {
		return "", ""
	}
	variable = agent.BinVariable(adapter)
	file, _ = config.ExpandHome(strings.TrimSpace(e[variable])) // with no home, no such file is found
	return file, variable
}

// underAgentName gives a command line with the agent's usual name in place of the file that its variable names.
func (e environment) underAgentName(args []string) []string {
	for _, adapter := range agent.Programs() {
		if file, _ := e.agentFile(adapter.ID()); len(args) > 0 && file != "" && file == args[0] {
			return append([]string{adapter.ID()}, args[1:]...)
		}
	}
	return args
}

// house tells a program where its settings are, if it is an agent that is told so, and the request has not.
func (e environment) house(program string, given map[string]string) error {
	adapter, _ := agent.Program(program)
	housed, ok := adapter.(agent.Housed)
	if !ok {
		return nil
	}
	name, folder, err := housed.Home(func(name string) string { return e[name] })
	if err != nil {
		return models.Invalid.Errorf("bad_env", "The folder for %s cannot be made. Check that variable, and VIEWPORT_%[1]s.", name)
	}
	if _, chosen := given[name]; name != "" && !chosen {
		e[name] = folder
	}
	return nil
}

// Unrestored names the variables of an earlier run that a launch would lack, or have with another secret value.
// Values are never stored, so one that came with the earlier request alone is lost too.
func (r *Runner) Unrestored(ctx context.Context, earlier *models.Run, launch Launch) ([]string, error) {
	env, err := r.environment(ctx, launch, earlier.ID, earlier.Cwd)
	if err == nil {
		err = env.house(string(earlier.Agent), launch.Env)
	}
	if err != nil {
		return nil, err
	}
	names := []string{}
	for _, name := range earlier.EnvKeys {
		value, present := env[name]
		_, givenAgain := launch.Env[name]
		givenOnce := !givenAgain && earlier.Origin != nil && slices.Contains(earlier.Origin.Given, name)
		changed := slices.ContainsFunc(environment{name: value}.secrets(r.Key), func(now models.Secret) bool {
			return !slices.ContainsFunc(earlier.Secrets, func(then models.Secret) bool { return slices.Equal(then.Hash, now.Hash) })
		})
		if (!present || givenOnce || changed) && !ofTerminal(name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// ofTerminal reports whether a variable tells of the shell, the terminal or the run that it was set in, and so is not missed.
func ofTerminal(name string) bool {
	prefixes := "TERM_ TMUX ITERM_ KITTY_ WEZTERM_ GHOSTTY_ ALACRITTY_ VTE_ KONSOLE_ GNOME_TERMINAL_ XDG_SESSION_ XPC_ __CF"
	return slices.Contains(strings.Fields("_ SHLVL OLDPWD WINDOWID STY COLUMNS LINES SSH_CLIENT SSH_CONNECTION SSH_TTY GPG_TTY "+EnvPiped), name) ||
		slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
