package attach

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"viewport/runner/client"
)

// DetachKey names the key that leaves a run going.
const DetachKey = `Ctrl+\`

// relayKeys sends keys in order until the detach key, or until the terminal closes.
func (s *Session) relayKeys(ctx context.Context) error {
	// Keys are sent apart from their reading, so the detach key works even while the run takes no input.
	queue := make(chan []byte, 1024)
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		for keys := range queue {
			for len(queue) > 0 && len(keys) < pipeChunk {
				keys = append(keys, <-queue...)
			}
			size := terminalSize()
			// Keys that may or may not have reached a dying server are dropped, since sending them twice is worse.
			_ = s.post(ctx, "/input", client.Input{DataBase64: keys, Viewer: s.viewer, Cols: size.Cols, Rows: size.Rows})
		}
	}()
	defer func() {
		close(queue)
		select {
		case <-sent:
		case <-time.After(time.Second):
		}
	}()
	var scanner keyScanner
	buffer := make([]byte, 64<<10)
	for {
		n, err := os.Stdin.Read(buffer)
		if err != nil {
			return left{signalExit(syscall.SIGHUP)}
		}
		keys, detach := scanner.scan(buffer[:n])
		if len(keys) > 0 {
			queue <- bytes.Clone(keys)
		}
		if detach {
			return left{}
		}
	}
}

// keyScanner finds the detach key, which does not count inside a paste.
type keyScanner struct {
	pasting bool
	recent  []byte
}

// scan gives the keys that come before the detach key, if there is one.
func (k *keyScanner) scan(keys []byte) (before []byte, detach bool) {
	for i, key := range keys {
		k.recent = append(k.recent[max(len(k.recent)-15, 0):], key)
		if key != '\x1c' && key != '~' && key != 'u' {
			continue
		}
		if bytes.HasSuffix(k.recent, []byte("\x1b[200~")) || bytes.HasSuffix(k.recent, []byte("\x1b[201~")) {
			k.pasting = bytes.HasSuffix(k.recent, []byte("00~"))
		}
		// The key as a plain terminal sends it, as the kitty protocol does (with Num Lock too), and as xterm's modifyOtherKeys does.
		for _, form := range []string{"\x1c", "\x1b[92;5u", "\x1b[92;133u", "\x1b[27;5;92~"} {
			if !k.pasting && bytes.HasSuffix(k.recent, []byte(form)) {
				return keys[:max(i+1-len(form), 0)], true
			}
		}
	}
	return keys, false
}

const pipeChunk = 256 << 10

// relayPipe sends stdin exactly. Only the session that launched the run passes its end on.
func (s *Session) relayPipe(ctx context.Context, leave func(error)) {
	// A job in the background must not be stopped for reading a terminal that its command may never read.
	signal.Ignore(syscall.SIGTTIN)
	buffer := make([]byte, pipeChunk)
	for end := false; !end; {
		n, err := os.Stdin.Read(buffer)
		if end = err != nil; n == 0 && !s.launched {
			continue
		}
		if err := s.post(ctx, "/input", client.Input{DataBase64: buffer[:n], End: end}); err != nil {
			leave(fmt.Errorf("pass stdin on: %w", err))
			return
		}
	}
}
