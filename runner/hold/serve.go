package hold

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"sync"

	"golang.org/x/sys/unix"
)

// servers are the connected servers. There can be two while one replaces the
// other; the holder never hangs up on either, so a hang-up means it is gone.
type servers struct {
	mu     sync.Mutex
	news   map[chan struct{}]bool
	absent chan struct{} // closed when the last one leaves
}

func (s *servers) join() (news chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.news) == 0 {
		s.news, s.absent = make(map[chan struct{}]bool), make(chan struct{})
	}
	news = make(chan struct{}, 1)
	s.news[news] = true
	nudge(news)
	return news
}

func (s *servers) leave(news chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.news, news)
	close(news)
	if len(s.news) == 0 {
		close(s.absent)
	}
}

// notify has each server sent the status, without waiting for any.
func (s *servers) notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for news := range s.news {
		nudge(news)
	}
}

// gone gives a channel that is closed when no server is connected.
func (s *servers) gone() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.absent == nil {
		s.absent = make(chan struct{})
		close(s.absent)
	}
	return s.absent
}

func (h *holder) serve(conn net.Conn) {
	var sending sync.Mutex // so that a status never overtakes a newer one
	tell := func(request int64, refused error) {
		sending.Lock()
		defer sending.Unlock()
		s := h.status()
		if refused != nil {
			s.Refusal = refused.Error()
		}
		_ = s.send(conn, request) // the read below sees a broken connection too
	}
	news := h.servers.join()
	defer h.servers.leave(news)
	go func() {
		for range news {
			tell(0, nil)
		}
	}()
	for incoming := bufio.NewReader(conn); ; {
		request, err := readRecord(incoming)
		if err != nil {
			return
		}
		h.answering.RLock()
		tell(request.id, h.act(request))
		h.answering.RUnlock()
		shed(len(request.data))
	}
}

func (h *holder) status() (s status) {
	// In this order, a Hook frame up to Last is already among those waiting.
	s.Last, s.Stalled = h.spool.state()
	s.Waiting = h.hooks.list()
	s.InputFull = h.outside == nil && errors.Is(h.command.keys.Load().admits(), ErrInputFull)
	return s
}

func (h *holder) act(request record) error {
	if request.kind == opAck {
		return h.spool.release(request.arg)
	}
	h.acting.Lock()
	defer h.acting.Unlock()
	if h.ended {
		return ErrEnded
	}
	if h.outside != nil && request.kind != opReply {
		return h.outside.act(request)
	}
	switch request.kind {
	case opWrite:
		return h.write(request.data)
	case opAnswer:
		h.command.answer(request.data)
		return nil
	case opCloseInput:
		h.command.closeInput()
		return nil
	case opResize:
		return h.resize(int(request.arg>>16), int(request.arg&0xffff))
	case opSignal:
		return h.signal(unix.SignalNum(string(request.data)))
	case opPause:
		return h.pause()
	case opResume:
		h.resume()
		return nil
	case opKill:
		err := h.family.kill()
		h.resume()
		return err
	case opReply:
		return h.hooks.answer(request.arg, request.data)
	default:
		return fmt.Errorf("unknown request %d", request.kind)
	}
}

func (h *holder) write(keys []byte) error {
	queue := h.command.keys.Load()
	if err := queue.admits(); err != nil || len(keys) == 0 {
		return err
	}
	h.spool.add(Frame{Kind: Input, Count: len(keys)}) // first, so that it comes before the echo
	h.command.outputs[0].expectEcho()
	queue.push(keys)
	return nil
}

func (h *holder) resize(cols, rows int) error {
	if cols == h.cols && rows == h.rows {
		return nil
	}
	// What was drawn for the old size comes before the frame, and the repaint after it.
	h.command.catchUp()
	h.cols, h.rows = cols, rows
	h.spool.add(Frame{Kind: Resize, Cols: cols, Rows: rows})
	return h.command.resize(cols, rows)
}

func (h *holder) signal(sig unix.Signal) error {
	switch sig {
	case unix.SIGSTOP:
		return h.pause()
	case unix.SIGCONT:
		h.resume()
	}
	return h.family.signal(sig)
}

func (h *holder) pause() error {
	if h.family.paused() {
		return nil
	}
	if err := h.family.pause(); err != nil {
		return err
	}
	h.command.catchUp()
	h.spool.add(Frame{Kind: Paused})
	return nil
}

func (h *holder) resume() {
	if h.family.paused() {
		h.spool.add(Frame{Kind: Resumed})
		h.family.resume()
	}
}
