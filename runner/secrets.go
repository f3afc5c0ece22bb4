package runner

import (
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/config"
)

// minSecretLength keeps values such as "1" and "true" from being redacted wherever they appear.
const minSecretLength = 8

func (e environment) secrets(key config.Key) []models.Secret {
	var secrets []models.Secret
	for _, name := range e.keys() {
		if value := e[name]; len(value) >= minSecretLength && looksSecret(name) {
			secrets = append(secrets, models.Secret{Length: len(value), Hash: key.Sign("secret", value)})
		}
	}
	return secrets
}

func looksSecret(name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSW", "PASSPHRASE", "CREDENTIAL"},
		func(word string) bool { return strings.Contains(name, word) })
}
