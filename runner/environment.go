package runner

import (
	"crypto/hmac"
	"encoding/hex"
	"maps"
	"os"
	"slices"
	"strings"

	"viewport/models"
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

// environment holds a run's variables. Its values never reach the disk.
type environment map[string]string

func (r *Runner) environment(launch Launch, id, cwd string) (environment, error) {
	env := environment{}
	inherited := launch.Environ
	if inherited == nil {
		inherited = os.Environ()
	}
	for _, entry := range inherited {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			env[name] = value
		}
	}
	if launch.Environ == nil || env["TERM"] == "" && !launch.Pipes {
		// The server's own terminal, if it had one, is not the one that this run draws on.
		env["TERM"], env["COLORTERM"] = "xterm-256color", "truecolor"
	}
	maps.Copy(env, launch.Env)
	for name, value := range env {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.ContainsRune(value, 0) {
			return nil, models.Invalid.Errorf("bad_env",
				"The env variable %q cannot be set: a name may not be empty or hold = or NUL, nor a value NUL.", name)
		}
	}
	maps.DeleteFunc(env, func(name, value string) bool {
		return name == "VIEWPORT_TOKEN" || name == EnvReview || name == EnvPiped || value == r.Config.Token
	})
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
