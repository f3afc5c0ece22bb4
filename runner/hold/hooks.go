package hold

import (
	"maps"
	"net"
	"slices"
	"sync"
)

// hooks are the reports whose clients wait for an answer, by their frames.
type hooks struct {
	mu      sync.Mutex
	waiting map[int64]chan []byte
}

// spool makes the frame and, unless answer is nil, lists it as waiting in the same step.
func (k *hooks) spool(s *spool, payload []byte, answer chan []byte) (int64, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	seq, err := s.offer(Frame{Kind: Hook, Data: payload})
	if err == nil && answer != nil {
		if k.waiting == nil {
			k.waiting = make(map[int64]chan []byte)
		}
		k.waiting[seq] = answer
	}
	return seq, err
}

func (k *hooks) list() []int64 {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Sorted(maps.Keys(k.waiting))
}

func (k *hooks) answer(seq int64, data []byte) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	answer := k.waiting[seq]
	if answer == nil {
		return ErrNotWaiting
	}
	delete(k.waiting, seq)
	answer <- data
	return nil
}

func (k *hooks) forget(seq int64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.waiting, seq)
}

// report serves one hook's connection.
func (h *holder) report(conn net.Conn, request record) {
	h.answering.RLock()
	defer h.answering.RUnlock()
	wait := Wait(request.arg)
	if wait == Last {
		if wait = NoWait; h.outside != nil {
			defer h.outside.release()
		}
	}
	var answer chan []byte
	if wait != NoWait {
		answer = make(chan []byte, 1)
	}
	h.command.catchUp()
	seq, err := h.hooks.spool(h.spool, request.data, answer)
	shed(len(request.data))

	reply := record{kind: opReply}
	if err == nil && wait != NoWait {
		reply.data, err = h.awaitAnswer(conn, seq, wait, answer)
	}
	if err != nil {
		reply = record{kind: opRefusal, data: []byte(err.Error())}
	}
	_ = reply.send(conn) // the client may have given up
}

func (h *holder) awaitAnswer(conn net.Conn, seq int64, wait Wait, answer chan []byte) (data []byte, err error) {
	left := make(chan struct{})
	go func() {
		_, _ = conn.Read(make([]byte, 1))
		close(left)
	}()
	var unserved <-chan struct{}
	if wait == WaitIfServed {
		unserved = h.servers.gone()
	}
	select {
	case data := <-answer:
		return data, nil
	case <-unserved:
		err = ErrNoServer
	case <-left:
		err = ErrNotWaiting
	case <-h.over:
		err = ErrEnded
	}
	h.hooks.forget(seq)
	h.servers.notify()
	if len(answer) > 0 { // the server was told that this was delivered
		return <-answer, nil
	}
	return nil, err
}
