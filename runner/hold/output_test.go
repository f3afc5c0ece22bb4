package hold

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestQuickCommandsKeepTheirOutput(t *testing.T) {
	t.Parallel()
	spec := shell(t, "")
	for i := range 500 {
		spec.Path, spec.Args = "/bin/echo", []string{"echo", fmt.Sprint(i)}
		r := startSpec(t, "hold", spec)
		r.exit()
		r.wantOutput(fmt.Sprint(i, "\r\n"))
		r.Close()
	}
}

func TestCharactersAreNeverSplit(t *testing.T) {
	r := start(t, `stty -echo; printf 'a\360\237'; read; printf '\230\200\377b'; read; printf '\342\202'`)
	r.expect("a")
	r.wantOutput("a")
	r.write("\n")
	r.expect("b")
	r.write("\n")
	r.exit()
	r.wantOutput("a😀\xffb\xe2\x82")
}

func TestFloodIsWholeAndInWholeCharacters(t *testing.T) {
	spec, text := shell(t, "cat text"), strings.Repeat("é€😀a€", 300_000)
	must(t, os.WriteFile(filepath.Join(spec.Cwd, "text"), []byte(text), 0o600))
	r := startSpec(t, "hold", spec)
	r.exit()
	r.wantOutput(text)
	for _, f := range r.frames {
		if !utf8.Valid(f.Data) || len(f.Data) > maxFrame {
			t.Fatalf("frame %d of %d bytes is split or too large", f.Seq, len(f.Data))
		}
	}
}

func TestTerminalCanBeClosedAndReopened(t *testing.T) {
	r := start(t, `exec <&- >&- 2>&-; "$SELF" report "$RUN" closed </dev/null; echo back >/dev/tty`)
	r.exit()
	r.wantOutput("back\r\n")
}

func TestResizeReachesTheCommand(t *testing.T) {
	r := start(t, `read; stty size`)
	wantError(t, r.Resize(70000, 1), ErrBadSize)
	must(t, r.Resize(80, 24))
	must(t, r.Resize(65535, 50))
	r.write("\n")
	r.expect("50 65535")
	if f := r.frames[1]; f.Kind != Resize || f.Cols != 65535 || f.Rows != 50 {
		t.Fatalf("the second frame is %+v", f)
	}
}

// BenchmarkFlood passes a 64 MB coloured log through a terminal, acknowledging each megabyte.
func BenchmarkFlood(b *testing.B) {
	spec := shell(b, "exec cat log")
	line := "\x1b[2m12:00:00.123\x1b[0m \x1b[32mINFO\x1b[0m request served in \x1b[1m12 ms\x1b[0m for /some/path/of/ordinary/length\n"
	log := strings.Repeat(line, 64<<20/len(line))
	must(b, os.WriteFile(filepath.Join(spec.Cwd, "log"), []byte(log), 0o600))
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		r, unacknowledged := startSpec(b, "hold", spec), 0
		for f := (Frame{}); f.Kind != Exit; {
			var err error
			f, err = r.Next()
			must(b, err)
			if unacknowledged += len(f.Data); unacknowledged > 1<<20 {
				must(b, r.Ack(f.Seq))
				unacknowledged = 0
			}
			b.ReportMetric(float64(f.Seq), "frames")
		}
	}
}

func BenchmarkEcho(b *testing.B) {
	r := start(b, "stty raw -echo; echo ready; exec cat")
	r.expect("ready")
	for b.Loop() {
		r.write("x")
		r.until(Output)
	}
}
