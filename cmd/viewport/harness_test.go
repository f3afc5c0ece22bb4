package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/google/renameio/v2"

	"viewport/models"
	"viewport/runner/config"
)

// patience bounds every wait. It is there to end a hung test, and is no target.
const patience = 60 * time.Second

// binary is a copy of this test program under the name viewport, under which it is the real thing.
var binary string

func TestMain(m *testing.M) {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	if filepath.Base(self) == "viewport" {
		main()
		return
	}
	dir, err := os.MkdirTemp("", "viewport-bin-")
	if err == nil {
		binary = filepath.Join(dir, "viewport")
		err = errors.Join(os.Chmod(dir, 0o755), exec.Command("cp", self, binary).Run(), os.Chmod(binary, 0o755))
	}
	if err != nil {
		panic(err)
	}
	code := m.Run()
	os.RemoveAll(dir)
	os.Exit(code)
}

// world is one user's machine: a home, a data folder, a PATH with no agent on it, and a repository.
type world struct {
	t       *testing.T
	home    string
	data    config.Dir
	project string
	env     []string
	// profile, if set, is the user's login profile in place of one that gives exactly env.
	profile string
}

func newWorld(t *testing.T, env ...string) *world {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := &world{t: t, home: filepath.Join(root, "home"), data: config.Dir(filepath.Join(root, "data"))}
	w.project = filepath.Join(w.home, "shop")
	bin := filepath.Join(root, "bin")
	must(t, errors.Join(os.MkdirAll(w.project, 0o755), os.Mkdir(bin, 0o755), os.Symlink(binary, filepath.Join(bin, "viewport"))))
	for _, tool := range strings.Fields(`git sh bash cat sleep yes head tail stty vim curl seq wc tr od touch mkdir rm mv cp ln chmod
		env printf grep sed ls dd true false test sha256sum kill`) {
		if path, err := exec.LookPath(tool); err == nil {
			must(t, os.Symlink(path, filepath.Join(bin, tool)))
		}
	}
	w.env = append([]string{
		"HOME=" + w.home, "PATH=" + bin, "VIEWPORT_DATA_DIR=" + string(w.data), "VIEWPORT_PORT=0", "SHELL=/bin/sh",
		"TERM=xterm-256color", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(root, "race"),
	}, env...)
	w.write("../.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n")
	w.write("README.md", "# Shop\n")
	w.sh("git init -q && git add -A && git commit -qm init")
	t.Cleanup(func() {
		if _, stderr, code := w.try("", "stop"); code != 0 {
			t.Errorf("viewport stop: %s", stderr)
		}
		races, _ := filepath.Glob(filepath.Join(root, "race.*"))
		for _, path := range races {
			t.Errorf("data race:\n%s", readFile(t, path))
		}
		log, _ := os.ReadFile(w.data.Join("server.log"))
		if bytes.Contains(log, []byte("panic")) {
			t.Error("the server panicked")
		}
		if t.Failed() {
			t.Logf("server.log:\n%s", log)
		}
	})
	return w
}

// servedWorld is a world whose server runs.
func servedWorld(t *testing.T, env ...string) *world {
	t.Helper()
	w := newWorld(t, env...)
	w.viewport()
	return w
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// eventually waits until a condition holds.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func wantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %.2000s, want %.2000s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func wantText(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in %.3000q", part, got)
		}
	}
}

// path gives the absolute form of a path in the project.
func (w *world) path(name string) string { return filepath.Join(w.project, name) }

func (w *world) write(name, content string) {
	w.t.Helper()
	must(w.t, errors.Join(os.MkdirAll(filepath.Dir(w.path(name)), 0o755), os.WriteFile(w.path(name), []byte(content), 0o644)))
}

func (w *world) read(name string) string {
	w.t.Helper()
	return readFile(w.t, w.path(name))
}

func (w *world) exists(name string) bool {
	_, err := os.Lstat(w.path(name))
	return err == nil
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.project, w.env
	w.writeProfile()
	return cmd
}

// writeProfile keeps the login environment, which runs from pages and the API get, free of this machine's own.
func (w *world) writeProfile() {
	profile := "unset $(/usr/bin/env | /usr/bin/awk -F= '/^[A-Za-z_][A-Za-z0-9_]*=/ { print $1 }')\n"
	for _, entry := range w.env {
		profile += "export '" + strings.ReplaceAll(entry, "'", `'\''`) + "'\n"
	}
	path, profile := filepath.Join(w.home, ".profile"), cmp.Or(w.profile, profile)
	if written, _ := os.ReadFile(path); string(written) != profile {
		if err := renameio.WriteFile(path, []byte(profile), 0o600, renameio.WithTempDir(w.home)); err != nil {
			w.t.Error(err)
		}
	}
}

// sh runs a script in the project, outside Viewport.
func (w *world) sh(script string) string {
	w.t.Helper()
	out, err := w.command("/bin/sh", "-ec", script).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// try runs a viewport command on pipes.
func (w *world) try(stdin string, args ...string) (stdout, stderr string, code int) {
	var out, errOut bytes.Buffer
	cmd := w.command(binary, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errOut
	if err := cmd.Run(); cmd.ProcessState == nil {
		w.t.Errorf("viewport %q: %v", args, err)
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

// viewport runs a command that must succeed, and gives what it printed.
func (w *world) viewport(args ...string) string {
	w.t.Helper()
	stdout, stderr, code := w.try("", args...)
	if code != 0 {
		w.t.Fatalf("viewport %q exited %d: %s", args, code, stderr)
	}
	return strings.TrimSpace(stdout)
}

func (w *world) server() config.Server {
	w.t.Helper()
	server, err := w.data.Server()
	must(w.t, err)
	return server
}

// crash kills the server outright, and gives the port to start the next one on.
func (w *world) crash() (portFlag string) {
	w.t.Helper()
	server := w.server()
	must(w.t, syscall.Kill(server.PID, syscall.SIGKILL))
	eventually(w.t, "the server to die", func() bool {
		_, err := w.data.Server()
		return errors.Is(err, config.ErrNoServer)
	})
	return fmt.Sprint("--port=", server.Port)
}

// answer is a whole HTTP response.
type answer struct {
	status int
	header http.Header
	body   string
}

// send makes a request with no token. The body is text, or a value to send as JSON. Headers come in pairs.
func send(t testing.TB, method, url string, body any, headers ...string) answer {
	t.Helper()
	response := open(t, method, url, body, headers...)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(t, err)
	return answer{response.StatusCode, response.Header, string(data)}
}

var httpClient = &http.Client{
	Transport: &http.Transport{}, Timeout: 2 * patience,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// open is send for a stream.
func open(t testing.TB, method, url string, body any, headers ...string) *http.Response {
	t.Helper()
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, err := json.Marshal(body)
		must(t, err)
		text = string(encoded)
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(text))
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := httpClient.Do(request)
	must(t, err)
	return response
}

// call makes a request to the world's server as its owner, who needs no token.
func (w *world) call(method, path string, body any, headers ...string) answer {
	w.t.Helper()
	return send(w.t, method, w.server().URL()+path, body, headers...)
}

// ok is call for a request that must succeed.
func (w *world) ok(method, path string, body any) string {
	w.t.Helper()
	got := w.call(method, path, body)
	if got.status/100 != 2 {
		w.t.Fatalf("%s %s: %d %s", method, path, got.status, got.body)
	}
	return got.body
}

// page fetches a page or a fragment, and parses it.
func (w *world) page(path string) *goquery.Document {
	w.t.Helper()
	document, err := goquery.NewDocumentFromReader(strings.NewReader(w.ok("GET", path, nil)))
	must(w.t, err)
	return document
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}

// wantRefusal checks an error's status and code, and that its message has these parts.
func wantRefusal(t testing.TB, got answer, status int, code string, parts ...string) {
	t.Helper()
	refusal := decode[models.Error](t, got.body)
	if got.status != status || refusal.Code != code {
		t.Errorf("got %d %s, want %d %s", got.status, got.body, status, code)
	}
	wantText(t, refusal.Message, parts...)
}

// object is a JSON object to send.
type object = map[string]any
