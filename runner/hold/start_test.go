package hold

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestCommandGetsItsSpec(t *testing.T) {
	spec := shell(t, `stty size; umask; pwd -P; printf %s "$SECRET" | wc -c | tr -d ' '; printf %s "$1"; exit 7`)
	spec.Args = append(spec.Args, "bash", "not \xff UTF-8")
	spec.Env = append(spec.Env, "SECRET=hunter2\xfe")
	spec.Cols, spec.Rows, spec.Umask = 132, 43, 0o027
	r := startSpec(t, "hold", spec)
	if f := r.next(); f.Kind != Resize || f.Cols != 132 || f.Rows != 43 {
		t.Fatalf("the first frame is %+v", f)
	}
	if f := r.exit(); f.ExitCode != 7 || f.Signal != "" || f.Killed {
		t.Fatalf("got %+v", f)
	}
	cwd, err := filepath.EvalSymlinks(spec.Cwd)
	must(t, err)
	r.wantOutput("43 132\r\n0027\r\n" + cwd + "\r\n8\r\nnot \xff UTF-8")

	files, err := filepath.Glob(r.dir + "/*")
	must(t, err)
	for _, path := range append(files, r.dir) {
		info, err := os.Stat(path)
		must(t, err)
		if content, _ := os.ReadFile(path); info.Mode().Perm()&0o077 != 0 || bytes.Contains(content, []byte("hunter2")) {
			t.Errorf("%s has mode %v and holds %q", path, info.Mode(), content)
		}
	}
}

func TestCommandInheritsNothingStray(t *testing.T) {
	dir := t.TempDir()
	spec := shell(t, `for fd in {3..20}; do test -e /dev/fd/$fd && echo open $fd; done; trap -p; kill -HUP $$`)
	careless := `trap '' HUP INT QUIT PIPE TSTP TTIN TTOU; exec 9>/dev/null "$0" hold "$1"`
	_, err := Start([]string{"/bin/sh", "-c", careless, self(t)}, dir, spec)
	must(t, err)
	r := &run{t: t, dir: dir}
	r.reopen()
	defer r.Close()
	if f := r.exit(); f.Signal != "SIGHUP" || f.ExitCode != 129 {
		t.Fatalf("got %+v", f)
	}
	r.wantOutput("")
}

func TestStartNamesWhatIsWrong(t *testing.T) {
	for want, spoil := range map[string]func(*Spec){
		"start /no/such: no such file":      func(s *Spec) { s.Path = "/no/such" },
		"start /etc/passwd: permission":     func(s *Spec) { s.Path = "/etc/passwd" },
		"an absolute path":                  func(s *Spec) { s.Path = "bash" },
		"working directory /no/such: no":    func(s *Spec) { s.Cwd = "/no/such" },
		"working directory /etc/passwd: no": func(s *Spec) { s.Cwd = "/etc/passwd" },
		"from 1 to 65535, not 0x24":         func(s *Spec) { s.Cols = 0 },
	} {
		spec := shell(t, "true")
		spoil(&spec)
		if _, err := Start([]string{self(t), "hold"}, t.TempDir(), spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := Start([]string{"/bin/sh", "-c", "echo broken >&2"}, t.TempDir(), shell(t, "true"))
	if err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("a holder that fails gave %v", err)
	}
	_, err = Start([]string{"no-such-holder"}, t.TempDir(), shell(t, "true"))
	wantError(t, err, exec.ErrNotFound)
}
