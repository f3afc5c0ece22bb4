package main

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
)

// doctor gives the report with single spaces.
func (w *world) doctor() (report string, code int) {
	stdout, _, code := w.try("", "doctor")
	return strings.Join(strings.Fields(stdout), " "), code
}

func TestDoctorPassesAFreshMachineAndInitKeepsWhatIsThere(t *testing.T) {
	w := newWorld(t)
	w.onPath("claude", `test "$1" = --version && echo 9.9.9`)
	report, code := w.doctor()
	wantEqual(t, "the exit code", code, 0)
	wantText(t, report, "ok PTY", "ok git", "ok SQLite", "ok port", "ok claude 9.9.9", "note codex", "VIEWPORT_CODEX_BIN")
	wantEqual(t, "doctor made the data folder", w.exists("../../data"), false)

	wantEqual(t, "files written", strings.Count(w.viewport("init"), "Wrote"), 2)
	wantEqual(t, "files kept", strings.Count(w.viewport("init"), "Kept"), 2)
	url := w.viewport()
	report, code = w.doctor()
	wantEqual(t, "the exit code", code, 0)
	wantText(t, report, "the database opens", url)
}

func TestDoctorGivesARemedyForEachFault(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	port := taken.Addr().(*net.TCPAddr).Port
	w := newWorld(t, fmt.Sprint("VIEWPORT_PORT=", port), "VIEWPORT_PI_BIN=/nowhere/pi")
	must(t, os.Remove(w.path("../../bin/git")))
	w.write(presetsFile, "{\n'presets': []}")
	w.write("../../data/viewport.sqlite", strings.Repeat("not a database", 100))
	must(t, os.Chmod(string(w.data), 0o755))
	w.onPath("gemini", "echo 'node: not found' >&2; exit 127")
	w.onPath("tailscale", fmt.Sprintf(`test "$1" = status && echo '{"BackendState":"Running"}' || echo '{
		"TCP":{"22":{"TCPForward":"127.0.0.1:22"},"80":{"TCPForward":"127.0.0.1:%[1]d"}},
		"Web":{"a.ts.net:443":{"Handlers":{"/":{"Proxy":"http://127.0.0.1:%[1]d"}}},"b.ts.net:443":{"Handlers":{"/":{"Proxy":"http://127.0.0.1:3334"}}}},
		"Foreground":{"x":{"Web":{"c.ts.net:443":{"Handlers":{"/":{"Proxy":"http://localhost:3334"}}}},"AllowFunnel":{"c.ts.net:443":true}}}}'`, port))
	report, code := w.doctor()
	wantEqual(t, "the exit code", code, 1)
	wantText(t, report, "FAULT git", "Install git", "chmod 700", "FAULT SQLite", "line 2: JSON takes only straight double quotes",
		"FAULT port", "FAULT pi VIEWPORT_PI_BIN", "FAULT gemini", "node: not found", "port 80 is forwarded as raw TCP",
		"a.ts.net:443 leads to the desktop's port", "ok Tailscale b.ts.net:443", "c.ts.net:443 is open to the whole internet")
	wantEqual(t, "another program's route is judged", strings.Contains(report, "port 22 "), false)
}
