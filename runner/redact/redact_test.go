package redact

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"viewport/runner/record"
)

const (
	value   = "tr0ub4dor&3-h/orse"
	keyBody = "Zq8xK2mPw9Lr4Tn7Vb1Yc6Hd3Jf5Gs0AeUiO"
)

func forValue() *Redactor { return New("key", Fingerprints("key", "DB_PASSWORD", value)) }

func TestMasks(t *testing.T) {
	mask := func(n int) string { return label + strings.Repeat("*", n-len(label)) }
	pem := func(body string) string {
		return "-----BEGIN RSA PRIVATE KEY-----\n" + body + "\n-----END RSA PRIVATE KEY-----\n"
	}
	for text, want := range map[string]string{
		"glued" + value + "on":                                    "glued" + mask(18) + "on",
		"tr0ub\x1b[1;31m4dor& │\r\n│ 3-h/orse":                    "[reda\x1b[1;31mcted] │\r\n│ ********",
		"?p=tr0ub4dor%263-h%2Forse":                               "?p=" + mask(22),
		"\x1b]0;" + value + "\a":                                  "\x1b]0;" + mask(18) + "\a",
		"t=ghp_" + keyBody + "\nnext line":                        "t=" + mask(40) + "\nnext line",
		"ghp_" + keyBody[:33] + "\n  " + keyBody[33:] + " end":    mask(37) + "\n  *** end",
		"sk-ant-" + keyBody + "\n" + keyBody + "\nDone":           mask(43) + "\n" + strings.Repeat("*", 36) + "\nDone",
		"\x1b[32msk-" + keyBody:                                   "\x1b[32m" + mask(39),
		"AKIA" + "IOSFODNN7EXAMPLE":                               mask(20),
		"postgres://app:postgres@db/app":                          "postgres://app:********@db/app",
		pem(keyBody + "\nAb=="):                                   pem(mask(36) + "\n****"),
		"-----BEGIN OPENSSH PRIVATE KEY-----\n" + keyBody + "\n$": "-----BEGIN OPENSSH PRIVATE KEY-----\n" + mask(36) + "\n$",
	} {
		r := forValue()
		if got := r.String(r.String(text)); got != want || r.Total() != 1 {
			t.Errorf("%q became %q with %d masks, want %q with 1", text, got, r.Total(), want)
		}
	}
}

func TestLeavesOrdinaryTextAlone(t *testing.T) {
	for _, text := range []string{
		"sk-learn is a library for machine learning", "sk-learn-pipeline-helpers-for-tests", "task-" + keyBody, "http://localhost:8080/a@b",
		"http://localhost:8080\ndev@example.com", "npm_config_registry\nnpm_package_name\nnpm_lifecycle_event", "ASIA\nEurope\nAfrica\nAmerica",
		"-----BEGIN CERTIFICATE-----\n" + keyBody, `const header = "-----BEGIN PRIVATE KEY-----"`, "\x1b", "\x1b[1;2;3;4;5", "ends with \xe2\x94",
	} {
		if got := forValue().String(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestWhichVariablesHoldSecrets(t *testing.T) {
	for variable, want := range map[string]bool{
		"OPENAI_API_KEY=abcdefgh": true, "PGPASSWORD=abcdefgh": true, "MYSQL_PWD=abcdefgh": true, "AWS_SECRET_ACCESS_KEY=/bcdefgh": true,
		"DATABASE_URL=postgres://app:hunter2hunter2@db": true, "DATABASE_URL=postgres://app:postgres@db": false,
		"API_KEY=short": false, "PWD=/home/dev/shop": false, "KEYBOARD_LAYOUT=american": false, "TOKEN_FILE=secrets/token": false,
		"SSH_AUTH_SOCK=/tmp/agent.1": false, "GIT_AUTHOR_NAME=Dev Eloper": false, "APP_CREDENTIALS=" + t.TempDir(): false,
	} {
		name, value, _ := strings.Cut(variable, "=")
		if got := len(Fingerprints("key", name, value)) > 0; got != want {
			t.Errorf("%s: got %v", variable, got)
		}
	}
}

func TestAPatchKeepsItsSigns(t *testing.T) {
	var out bytes.Buffer
	err := forValue().Copy(&out, Patch, func(w io.Writer) error {
		_, err := io.WriteString(w, "@@ -0,0 +1,2 @@\n+"+value[:10]+"\n+"+value[10:]+"\n")
		return err
	})
	if want := "@@ -0,0 +1,2 @@\n+[redacted]\n+********\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestAStreamMasksTheSameWhereverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.SampledFrom([]string{value, "ghp_" + keyBody}).Draw(t, "secret")
		cut := rapid.IntRange(1, len(secret)-1).Draw(t, "cut")
		secret = secret[:cut] + rapid.SampledFrom([]string{"", "\x1b[0m", "\r\n  ", "\x1b[5;1H"}).Draw(t, "gap") + secret[cut:]
		lead := rapid.SampledFrom([]int{batch, batch - reach, batch - 2*reach}).Draw(t, "edge") - rapid.IntRange(-5, 50).Draw(t, "offset")
		text := strings.Repeat(" ", lead) + secret + strings.Repeat(" ", 3*reach)
		want, size := forValue().String(text), rapid.IntRange(30, 5000).Draw(t, "size")
		events := func(yield func(record.Event, error) bool) {
			for at := 0; at < len(text) && yield(record.Event{Type: record.Output, Data: []byte(text[at:min(at+size, len(text))])}, nil); at += size {
			}
		}
		var played, copied bytes.Buffer
		r := forValue()
		for e, err := range r.Events(events) {
			if err != nil {
				t.Fatal(err)
			}
			played.Write(e.Data)
		}
		err := r.Copy(&copied, Plain, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
		if err != nil || played.String() != want || copied.String() != want || r.Total() != 2 || strings.ContainsAny(want, "ZO&") {
			t.Fatalf("%d masks, %v: %q and %q", r.Total(), err, bytes.TrimSpace(played.Bytes()), bytes.TrimSpace(copied.Bytes()))
		}
	})
}

func TestARecordingLosesTheFragmentsOfASecretThatWasSeenWhole(t *testing.T) {
	r := forValue()
	r.String("ghp_" + keyBody)
	redrawn := record.Event{Type: record.Output, Data: []byte("ghp_" + keyBody[:6] + "\x1b[12G" + keyBody[7:] + " next")}
	var played []byte
	for e, err := range r.Events(func(yield func(record.Event, error) bool) { yield(redrawn, nil) }) {
		if err != nil {
			t.Fatal(err)
		}
		played = append(played, e.Data...)
	}
	if want := "[redacted]\x1b[12G[redacted]" + strings.Repeat("*", 19) + " next"; string(played) != want {
		t.Errorf("got %q", played)
	}
}
