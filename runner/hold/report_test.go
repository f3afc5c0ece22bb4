package hold

import (
	"bytes"
	"context"
	"net"
	"slices"
	"strings"
	"testing"
)

type reported struct {
	answer []byte
	err    error
}

// ask starts a hook that waits, and reads up to its frame.
func (r *run) ask(ctx context.Context, wait Wait) (seq int64, result chan reported) {
	result = make(chan reported, 1)
	go func() {
		answer, err := Report(ctx, r.dir, []byte("may I?"), wait)
		result <- reported{answer, err}
	}()
	seq = r.until(Hook).Seq
	if !slices.Contains(r.Waiting(), seq) {
		r.t.Fatalf("frame %d is not among %v", seq, r.Waiting())
	}
	return seq, result
}

func TestHookComesAfterEarlierOutput(t *testing.T) {
	r := start(t, `for i in {1..20}; do seq 9000; printf "mark $i"; "$SELF" report "$RUN" "mark $i"; done`)
	for range 20 {
		if f := r.until(Hook); !bytes.HasSuffix(r.output, f.Data) {
			t.Fatalf("%q came after %q", f.Data, r.output[len(r.output)-20:])
		}
	}
}

func TestHookWaitsAcrossARestart(t *testing.T) {
	r := start(t, "read")
	patient, answered := r.ask(t.Context(), WaitAlways)
	_, unserved := r.ask(t.Context(), WaitIfServed)
	r.Close()
	wantError(t, (<-unserved).err, ErrNoServer)
	_, err := Report(t.Context(), r.dir, []byte("still spooled"), WaitIfServed)
	wantError(t, err, ErrNoServer)

	r.reopen()
	if got := r.Waiting(); !slices.Equal(got, []int64{patient}) {
		t.Fatalf("waiting: %v", got)
	}
	if f := r.next(); string(f.Data) != "still spooled" {
		t.Fatalf("got %+v", f)
	}
	must(t, r.Reply(patient, []byte("yes")))
	if got := <-answered; string(got.answer) != "yes" || got.err != nil || len(r.Waiting()) > 0 {
		t.Fatalf("got %+v, and %v wait", got, r.Waiting())
	}
	wantError(t, r.Reply(patient, nil), ErrNotWaiting)
}

func TestHookGivesUpOrOutlivesTheRun(t *testing.T) {
	r := start(t, "read")
	ctx, cancel := context.WithCancel(t.Context())
	_, result := r.ask(ctx, WaitAlways)
	cancel()
	wantError(t, (<-result).err, context.Canceled)
	for len(r.Waiting()) > 0 {
		<-r.Changed()
	}

	_, result = r.ask(t.Context(), WaitAlways)
	r.write("\n")
	wantError(t, (<-result).err, ErrEnded)
	r.awaitHolderExit()
	_, err := Report(t.Context(), r.dir, nil, NoWait)
	wantError(t, err, ErrEnded)
}

func TestLargestPayload(t *testing.T) {
	r := start(t, "read")
	payload := []byte(strings.Repeat("0123456789abcdef", MaxPayload/16))
	_, err := Report(t.Context(), r.dir, append(payload, 0), NoWait)
	wantError(t, err, ErrTooLarge)
	_, err = Report(t.Context(), r.dir, payload, NoWait)
	must(t, err)
	if f := r.until(Hook); !bytes.Equal(f.Data, payload) {
		t.Fatalf("got %d other bytes", len(f.Data))
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	dir := t.TempDir()
	socket, err := listen(dir)
	must(t, err)
	defer socket.Close()
	listener, err := net.FileListener(socket)
	must(t, err)
	defer listener.Close()
	go func() {
		greeting := record{kind: opRefusal}.appendTo(nil)
		greeting[2] = version + 1
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = readRecord(conn)
			_, _ = conn.Write(greeting)
			conn.Close()
		}
	}()
	_, err = Open(dir, 0)
	wantError(t, err, ErrVersion)
	_, err = Report(t.Context(), dir, nil, NoWait)
	wantError(t, err, ErrVersion)
}
