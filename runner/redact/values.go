package redact

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/config"
)

const (
	// minLength keeps values such as "1" and "true" from being masked wherever they appear.
	minLength = 8
	// pieceLength divides a long value, so that each piece fits in what a stream holds back.
	pieceLength = 4 << 10
)

// Fingerprints gives what recognises the secret in an environment variable, if it seems to hold one.
// The value cannot be read back from them.
func Fingerprints(key config.Key, name, value string) (secrets []models.Secret) {
	var forms []string
	if looksSecret(name, value) {
		quoted, _ := json.Marshal(value) // a string always encodes
		forms = []string{value, url.QueryEscape(value), string(quoted[1 : len(quoted)-1])}
	}
	if address, err := url.Parse(value); err == nil {
		// A password such as "postgres" is also a word. It is masked only where it stands in a URL.
		if password, _ := address.User.Password(); strings.Trim(password, "abcdefghijklmnopqrstuvwxyz") != "" {
			forms = append(forms, password)
		}
	}
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		var visible view
		visible.read([]byte(form), Plain)
		for piece := range slices.Chunk(visible.text, pieceLength) {
			if len(piece) >= minLength {
				hint := hintOf(binary.BigEndian.Uint64(piece[len(piece)-8:]), mixerOf(key))
				secrets = append(secrets, models.Secret{Length: len(piece), Hint: hint, Hash: key.Sign("secret", string(piece))})
			}
		}
	}
	return secrets
}

func looksSecret(name, value string) bool {
	name = strings.ToUpper(name)
	words := strings.Split(name, "_")
	last := words[len(words)-1]
	if len(value) < minLength || strings.HasPrefix(name, "GIT_CONFIG_KEY_") || slices.Contains([]string{"FILE", "PATH", "DIR", "SOCK"}, last) {
		return false
	}
	secret := len(words) > 1 && last == "PWD" || slices.Contains([]string{"PASS", "PAT", "AUTH", "AUTHORIZATION", "COOKIE"}, last) ||
		slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(strings.TrimRight(word, "S0123456789"), "KEY") }) ||
		slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSW", "PASSPHRASE", "CREDENTIAL", "WEBHOOK"},
			func(word string) bool { return strings.Contains(name, word) })
	if secret && value[0] == '/' { // a key in base 64 may begin so too
		_, err := os.Lstat(value)
		return err != nil
	}
	return secret
}

func mixerOf(key config.Key) uint64 { return binary.BigEndian.Uint64(key.Sign("hint", "")) | 1 }

func hintOf(lastBytes, mixer uint64) uint16 { return uint16(lastBytes * mixer >> 48) }

// appendValues adds the fingerprinted values that end at a place in the view.
func (r *Redactor) appendValues(found []span, hint uint16, end int) []span {
	for _, secret := range r.secrets {
		from := end - secret.Length
		if secret.Hint == hint && from >= 0 && bytes.Equal(secret.Hash, r.key.Sign("secret", string(r.view.text[from:end]))) {
			found = append(found, span{from, end})
		}
	}
	return found
}
