package runner

import (
	"context"
	"crypto/hmac"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/config"
	"viewport/runner/login"
)

// The variables through which a run's processes find their run.
const (
	EnvURL      = "VIEWPORT_URL"
	EnvRunID    = "VIEWPORT_RUN_ID"
	EnvRunToken = "VIEWPORT_RUN_TOKEN"
	EnvRunDir   = "VIEWPORT_RUN_DIR"
	EnvReview   = "VIEWPORT_REVIEW" // set in review mode
	EnvPiped    = "VIEWPORT_PIPED"  // set when there is no terminal to type into
)

// EnvTask names the task that a run works on.
const EnvTask = "AGENTS_TASK_ID"

// environment holds a run's variables. Its values never reach the disk.
type environment map[string]string

func parseEnviron(environ []string) environment {
	env := environment{}
	for _, entry := range environ {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			env[name] = value
		}
	}
	return env
}

func (r *Runner) environment(ctx context.Context, launch Launch, id, cwd string) (_ environment, err error) {
	inherited := launch.Environ
	if inherited == nil {
		if inherited, err = login.Read(ctx, r.Executable); err != nil {
			return nil, err
		}
	}
	env := parseEnviron(inherited)
	if env["TERM"] == "" && !launch.Pipes {
		env["TERM"], env["COLORTERM"] = "xterm-256color", "truecolor"
	}
	for _, path := range []string{r.Config.EnvFile, launch.EnvFile} {
		if path == "" {
			continue
		}
		values, err := config.ReadEnvFile(path)
		if err != nil {
			return nil, models.Invalid.Errorf("bad_env_file", "The env file cannot be used: %v.", err)
		}
		maps.Copy(env, values)
	}
	maps.Copy(env, launch.Env)
	if err := CheckEnv(env); err != nil {
		return nil, err
	}
	maps.DeleteFunc(env, func(name, value string) bool {
		return name == "VIEWPORT_TOKEN" || name == EnvReview || name == EnvPiped || value == r.Config.Token
	})
	if env["PTC_VIEWER_URL"] == "" {
		delete(env, "PTC_VIEWER_TOKEN") // only a run that reports has use for it
	}
	env["PWD"], env[EnvURL], env[EnvRunID] = cwd, r.URL, id
	env[EnvRunToken], env[EnvRunDir] = r.runToken(id), r.Config.Dir.Run(id)
	if launch.Review {
		env[EnvReview] = "1"
	}
	if launch.Pipes || launch.PipedInput {
		env[EnvPiped] = "1"
	}
	return env, nil
}

// CheckEnv refuses variables that no process can be given.
func CheckEnv(env map[string]string) error {
	for name, value := range env {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.ContainsRune(value, 0) {
			return models.Invalid.Errorf("bad_env",
				"The env variable %q cannot be set: a name may not be empty or hold = or NUL, nor a value NUL.", name)
		}
	}
	return nil
}

func (e environment) task() models.Optional { return models.Optional(strings.TrimSpace(e[EnvTask])) }

func (e environment) keys() []string { return slices.Sorted(maps.Keys(e)) }

func (e environment) list() []string {
	list := e.keys()
	for i, name := range list {
		list[i] = name + "=" + e[name]
	}
	return list
}

func (r *Runner) runToken(id string) string {
	return id + "." + hex.EncodeToString(r.Key.Sign("run", id))
}

// RunOfToken gives the active run whose token this is.
func (r *Runner) RunOfToken(token string) (id string, ok bool) {
	id, _, _ = strings.Cut(token, ".")
	live := r.findLive(id)
	return id, live != nil && live.active() && hmac.Equal([]byte(token), []byte(r.runToken(id)))
}
