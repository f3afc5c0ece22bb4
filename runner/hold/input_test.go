package hold

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"
)

func TestTypingAndAPasteArriveInOrder(t *testing.T) {
	r := start(t, "stty raw -echo; printf ready; exec cat")
	r.expect("ready")
	typed, paste := counted(200, " "), counted(400_000, "\n")
	for _, key := range typed {
		r.write(string(key))
	}
	r.write(paste)
	r.write("end")
	want := "ready" + typed + paste + "end"
	for len(r.output) < len(want) {
		r.next()
	}
	r.wantOutput(want)
}

func TestKeysAreCountedAndAnswersAreNot(t *testing.T) {
	r := start(t, `stty -echo; printf ready; read line; printf ${#line}`)
	r.expect("ready")
	must(t, r.Answer([]byte("abc")))
	r.write("secret\n")
	r.exit()
	r.wantOutput("ready9")
	if f := r.frames[2]; len(r.frames) != 5 || f.Kind != Input || f.Count != 7 || f.Data != nil {
		t.Fatalf("got %+v", r.frames)
	}
}

func TestFullInputHoldsUpNothingElse(t *testing.T) {
	r := start(t, `stty raw -echo; printf ready; kill -STOP $$; exec cat`)
	r.expect("ready")
	eventually(t, "the command stops itself", func() bool { p, _ := lookUp(t, r.PID); return p.Stopped })
	filler := strings.Repeat("a", 2*inputRoom)
	r.write(filler)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	wantError(t, r.Write(ctx, []byte("refused")), ErrInputFull)
	wantError(t, r.Write(t.Context(), make([]byte, MaxPayload+1)), ErrTooLarge)
	must(t, r.Answer([]byte("dropped")))

	waited := make(chan error)
	go func() { waited <- r.Write(t.Context(), []byte("last")) }()
	must(t, r.Ack(1))
	must(t, r.Resize(100, 30))
	must(t, r.Signal("cont"))
	must(t, <-waited)
	for !bytes.HasSuffix(r.output, []byte("last")) {
		r.next()
	}
	r.wantOutput("ready" + filler + "last")
}

func TestPipes(t *testing.T) {
	spec := shell(t, `test -t 0 || test -t 1 || echo oops >&2; cat; echo done; exec sleep 100`)
	spec.Pipes = true
	r := startSpec(t, "hold", spec)
	if f := r.until(Stderr); string(f.Data) != "oops\n" || !r.Pipes {
		t.Fatalf("got %+v from %+v", f, r.Started)
	}
	text := counted(100_000, "\n")
	must(t, r.Answer([]byte("dropped")))
	r.write(text)
	must(t, r.CloseInput())
	wantError(t, r.Write(t.Context(), []byte("late")), ErrInputClosed)
	r.expect("done\n")
	r.wantOutput(text + "done\n")
}

func TestStdinPipeThenKeysGoToTheTerminal(t *testing.T) {
	spec := shell(t, `test ! -t 0 && test -t 1 && cat; read key </dev/tty; echo "got $key"`)
	spec.StdinPipe = true
	r := startSpec(t, "hold", spec)
	r.write("piped \x03\x04")
	must(t, r.CloseInput())
	r.expect("\x04")
	r.write("q\n")
	r.exit()
	r.wantOutput("piped \x03\x04q\r\ngot q\r\n")
}

func TestCloseInputOnATerminal(t *testing.T) {
	r := start(t, `echo "<$(cat)>"`)
	r.write("unfinished")
	must(t, r.CloseInput())
	r.expect("<unfinished>")
}
