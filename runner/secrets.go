package runner

import (
	"viewport/models"
	"viewport/runner/config"
	"viewport/runner/redact"
)

func (e environment) secrets(key config.Key) (secrets []models.Secret) {
	for _, name := range e.keys() {
		secrets = append(secrets, redact.Fingerprints(key, name, e[name])...)
	}
	return secrets
}
