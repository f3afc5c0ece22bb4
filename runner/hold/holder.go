package hold

import (
	"encoding/gob"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// holder is the state of the holder process.
type holder struct {
	spool   *spool
	command *command
	family  *family
	outside *outside // if set, there is no family, and command is empty
	servers servers
	hooks   hooks

	acting     sync.Mutex // held while a request is carried out
	cols, rows int
	ended      bool

	answering sync.RWMutex // read-held from a request or report until its answer is sent
	over      chan struct{}
}

// Main is the holder process that Start spawns. It returns when the Exit frame
// is on disk, and the process must then exit.
func Main(dir string) error {
	return runHolder(dir, limits{segment: 2 << 20, total: 1 << 30})
}

func runHolder(dir string, l limits) error {
	debug.SetGCPercent(25)
	// A signal that is handled here is at its default in the command, even if we inherited it ignored.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGPIPE, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGCONT)
	socket := os.NewFile(listenerFD, "socket")
	listener, err := net.FileListener(socket)
	if err != nil {
		return fmt.Errorf("a holder is started only by the server: %w", err)
	}
	socket.Close()
	closeInherited()
	var request launch
	if err := gob.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return fmt.Errorf("read the command: %w", err)
	}

	h := &holder{over: make(chan struct{})}
	h.spool = newSpool(dir, l, h.servers.notify)
	var result outcome
	if result.Started, err = h.start(request); err != nil {
		result.Refusal = err.Error()
	}
	_ = gob.NewEncoder(os.Stdout).Encode(result) // the run goes on if the server has died meanwhile
	if err != nil {
		return err
	}
	go h.accept(listener)
	return h.finish(h.await())
}

// closeInherited closes what the server's own parents leaked. Go's descriptors are all close-on-exec.
func closeInherited() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > listenerFD && err == nil && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
}

func (h *holder) start(request launch) (started Started, err error) {
	if request.Version != version {
		return started, fmt.Errorf("%w: the program was replaced, so restart the server", ErrVersion)
	}
	h.cols, h.rows = request.Spec.Cols, request.Spec.Rows
	if _, err := h.spool.offer(Frame{Kind: Resize, Cols: h.cols, Rows: h.rows}); err != nil {
		return started, err
	}
	if process := request.Spec.Outside; process != nil {
		h.command, h.outside = new(command), newOutside(*process)
		return Started{HolderPID: os.Getpid(), PID: process.PID}, nil
	}
	if h.command, err = startCommand(request.Spec, h.spool, h.servers.notify); err != nil {
		return started, err
	}
	h.family = newFamily(h.command.pid)
	return Started{HolderPID: os.Getpid(), PID: h.command.pid, Pipes: h.command.terminal == nil}, nil
}

func (h *holder) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			time.Sleep(retryEvery) // out of descriptors
			continue
		}
		go h.greet(conn)
	}
}

func (h *holder) greet(conn net.Conn) {
	defer conn.Close()
	first, err := readRecord(conn)
	switch {
	case err == nil && first.kind == opServe:
		h.serve(conn)
	case err == nil && first.kind == opReport:
		h.report(conn, first)
	default:
		// Any record tells a client of another version which one we speak.
		_ = record{kind: opRefusal, data: []byte("not understood")}.send(conn)
	}
}

// await gives the Exit frame. Of a process outside, it does not say how that ended.
func (h *holder) await() Frame {
	if h.outside != nil {
		h.outside.await()
		return Frame{Kind: Exit}
	}
	end := h.family.await()
	h.acting.Lock()
	h.ended = true
	h.acting.Unlock()

	exit := Frame{Kind: Exit, ExitCode: end.ExitStatus(), Killed: h.family.settle()}
	if end.Signaled() {
		exit.ExitCode, exit.Signal = 128+int(end.Signal()), unix.SignalName(end.Signal())
	}
	return exit
}

func (h *holder) finish(exit Frame) error {
	for _, out := range h.command.outputs {
		out.finish()
	}
	h.spool.add(exit)
	close(h.over)
	err := h.spool.awaitWritten()

	// Let answers go out, but do not stay for a client that has stopped reading.
	answered := make(chan struct{})
	go func() {
		h.answering.Lock()
		close(answered)
	}()
	select {
	case <-answered:
	case <-time.After(time.Second):
	}
	return err
}

// shed returns the memory of a large payload, which an idle holder would otherwise keep for minutes.
func shed(size int) {
	if size > maxFrame {
		time.AfterFunc(100*time.Millisecond, debug.FreeOSMemory)
	}
}
