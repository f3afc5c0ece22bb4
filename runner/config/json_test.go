package config

import (
	"strings"
	"testing"
	"unicode/utf16"
)

func TestJSONAsPeopleSaveIt(t *testing.T) {
	const clean = "{\n  \"maxRuns\": 3\n}\n"
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	for _, text := range []string{clean, "\ufeff" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n"), "\n\n" + strings.ToUpper(clean) + "\n"} {
		var got Config
		if err := DecodeJSON([]byte(text), &got); err != nil || got.MaxRuns != 3 {
			t.Errorf("%q: got %d, %v", text, got.MaxRuns, err)
		}
	}
	for text, cause := range map[string]string{
		"{\n\"maxRuns\": \"3\"}": `line 2: "maxRuns" cannot be a string`, "{}\n{}": "more text follows", `{"max_runs": 3}`: "max_runs",
		"{\n\"port\": 1,\n\"maxRun\": 3}": `line 3: the key "maxRun" is unknown`, "{\"port\": 1,\n\"port\": 2}": `line 2: the key "port" is there twice`,
		"{\n“port”: 1}": "line 2: JSON takes only straight", "{\n\"host\": \"caf\xe9\"}": "line 2: this is not UTF-8", "[]": "the file cannot be a list",
		"{\n\"port\": 1\n\"host\": \"\"}": "line 3: a comma", "{\n\"port\": 1\n\n": "line 2: the file ends", `{"host": "C:\Users"}`: "backslash",
	} {
		if err := DecodeJSON([]byte(text), &Config{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %s", text, err, cause)
		}
	}
}
