package hold

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func segments(t testing.TB, dir string) []string {
	paths, err := filepath.Glob(dir + "/*.spool")
	must(t, err)
	return paths
}

// A server may die at any time, having read more than it committed and committed more than it acknowledged.
func TestEveryByteOnceAcrossDisconnects(t *testing.T) {
	t.Parallel()
	want := counted(12_000, "\r\n")
	spec := shell(t, "seq 12000; exit 3")
	rapid.Check(t, func(rt *rapid.T) {
		r := startSpec(t, "hold-small", spec)
		var seen []Frame
		committed := 0
		for committed == 0 || seen[committed-1].Kind != Exit {
			at := committed
			for range rapid.IntRange(1, 6).Draw(rt, "reads") {
				f, err := r.Next()
				if errors.Is(err, io.EOF) {
					break
				}
				must(t, err)
				if at == len(seen) {
					seen = append(seen, f)
				}
				if diff := cmp.Diff(seen[at].record(), f.record(), cmp.AllowUnexported(record{}), cmp.Comparer(bytes.Equal)); diff != "" || f.Seq != int64(at+1) {
					rt.Fatalf("frame %d came as %d: %s", at+1, f.Seq, diff)
				}
				at++
			}
			committed = at - rapid.IntRange(0, at-committed).Draw(rt, "uncommitted")
			must(t, r.Ack(int64(committed-rapid.IntRange(0, committed).Draw(rt, "unacknowledged"))))
			r.frames = seen[:committed]
			r.reopen()
		}
		_, err := r.Next()
		wantError(t, err, io.EOF)
		r.Close()
		for _, f := range seen {
			r.output = append(r.output, f.Data...)
		}
		r.wantOutput(want)
	})
}

func TestRunEndsWhileTheServerIsAway(t *testing.T) {
	r := start(t, "read; seq 50000; exit 42")
	r.write("\n")
	r.Close()
	wantError(t, r.Pause(), ErrClosed)
	r.awaitHolderExit()
	r.reopen()
	if f := r.exit(); f.ExitCode != 42 {
		t.Fatalf("got %+v", f)
	}
	r.wantOutput("\r\n" + counted(50000, "\r\n"))
	must(t, r.Ack(1))
	wantError(t, r.Kill(), ErrEnded)
	wantError(t, r.Write(t.Context(), []byte("x")), ErrEnded)
}

func TestKilledHolderIsLostWithItsHistory(t *testing.T) {
	r := start(t, "printf one; read -s; printf two; exec sleep 100")
	r.expect("one")
	r.write("\n")
	r.expect("two")
	must(t, syscall.Kill(r.HolderPID, syscall.SIGKILL))
	_, err := r.Next()
	wantError(t, err, ErrLost)

	path := segments(t, r.dir)[0]
	whole, err := os.ReadFile(path)
	must(t, err)
	cut := whole[: len(whole)-1 : len(whole)-1]
	for _, torn := range [][]byte{cut, whole[:len(whole)-10], append(cut, make([]byte, 99)...)} {
		must(t, os.WriteFile(path, torn, 0o600))
		r.frames, r.output = nil, nil
		r.reopen()
		for err = nil; err == nil; {
			var f Frame
			f, err = r.Next()
			r.output = append(r.output, f.Data...)
		}
		wantError(t, err, ErrLost)
		r.output = bytes.TrimSpace(r.output)
		r.wantOutput("one")
	}

	whole[2] = version + 1
	must(t, os.WriteFile(path, whole, 0o600))
	_, err = Open(r.dir, 0)
	wantError(t, err, ErrVersion)

	must(t, os.RemoveAll(r.dir))
	r.reopen()
	_, err = r.Next()
	wantError(t, err, ErrLost)
}

func TestFullSpoolStallsUntilAcknowledged(t *testing.T) {
	r := startSpec(t, "hold-small", shell(t, "seq 400000; read"))
	for r.Stalled() == "" {
		<-r.Changed()
	}
	if _, err := Report(t.Context(), r.dir, nil, NoWait); err == nil || err.Error() != r.Stalled() {
		t.Fatalf("a hook got %v while %q", err, r.Stalled())
	}
	for !bytes.HasSuffix(r.output, []byte("400000\r\n")) {
		must(t, r.Ack(r.next().Seq))
	}
	r.wantOutput(counted(400000, "\r\n"))
	if left := segments(t, r.dir); len(left) != 1 || r.Stalled() != "" {
		t.Fatalf("%v are left, and Stalled is %q", left, r.Stalled())
	}
	if r.Ack(1<<40) == nil {
		t.Fatal("a frame that does not exist was acknowledged")
	}
}

func TestKillWorksWhileStalled(t *testing.T) {
	r := startSpec(t, "hold-small", shell(t, "exec yes"))
	eventually(t, "a stall", func() bool { return r.Stalled() != "" })
	must(t, r.Kill())
	if f := r.exit(); !f.Killed || len(r.output) > 3<<20 {
		t.Fatalf("got %+v after %d bytes", f, len(r.output))
	}
}

func FuzzFrames(f *testing.F) {
	var spool []byte
	for _, frame := range []Frame{
		{Seq: 1, Kind: Resize, Cols: 80, Rows: 24},
		{Seq: 2, Kind: Output, Data: []byte("é\xff")},
		{Seq: 3, Kind: Exit, ExitCode: 143, Signal: "SIGTERM", Killed: true},
		{Seq: 4, Kind: 99},
	} {
		spool = frame.record().appendTo(spool)
		f.Add(spool)
		f.Add(spool[:len(spool)-1])
	}
	f.Add([]byte("VH\x01\x01\xff\xff\xff\xff" + "01234567890123456789"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var again []byte
		for source := bytes.NewReader(data); ; {
			rec, err := readRecord(source)
			if err != nil {
				break
			}
			again = rec.appendTo(again)
		}
		if !bytes.HasPrefix(data, again) {
			t.Fatalf("read %q from %q", again, data)
		}
		// The checksum keeps mutated bytes from the frame decoder, so it gets them directly.
		for kind := range Exit + 2 {
			frame, err := record{kind: byte(kind), id: 1, data: data}.frame()
			if err != nil {
				continue
			}
			if back, err := frame.record().frame(); err != nil || !cmp.Equal(frame, back) {
				t.Fatalf("%+v came back as %+v, %v", frame, back, err)
			}
		}
	})
}
