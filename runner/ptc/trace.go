package ptc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"
	"time"
)

const (
	traceVersion = 2
	maxEvents    = 65536
	maxTrace     = 32 << 20
	maxTraceLine = 1 << 20
)

var eventType = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9-]{0,127}$`) })

// event is one line of a trace.
type event struct {
	runID, traceID string
	sequence       int64
	at             time.Time
	kind           string
	data           json.RawMessage
}

// trace is as much of a trace file as is sound.
type trace struct {
	runID   string // as its first line gives it, even in another version
	events  []event
	problem string // why there is no more; empty for a whole trace
}

// readTrace reads a file up to its first flaw, and up to limit events.
func readTrace(path string, limit int) *trace {
	file, info, err := openRegular(path)
	if err != nil {
		return &trace{problem: fmt.Sprintf("The trace cannot be read: %v.", err)}
	}
	defer file.Close()
	if info.Size() <= maxTrace {
		return parseTrace(io.LimitReader(file, info.Size()), limit)
	}
	t := parseTrace(file, 1)
	t.problem = fmt.Sprintf("The trace is too large to read: it has %d MB, and the limit is %d MB.", info.Size()>>20, maxTrace>>20)
	return t
}

func parseTrace(from io.Reader, limit int) *trace {
	t := &trace{}
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, maxTraceLine)
	number := 0
	for lines.Scan() {
		if number++; len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if len(t.events) == limit {
			t.problem = fmt.Sprintf("The trace has more than %d events, and the rest were not read.", limit)
			return t
		}
		err := t.add(lines.Bytes())
		if _, broken := errors.AsType[*json.SyntaxError](err); broken && !lines.Scan() && lines.Err() == nil {
			t.problem = fmt.Sprintf("The trace breaks off in line %d: it was cut short, or is still being written.", number)
			return t
		}
		if err != nil {
			t.problem = fmt.Sprintf("Line %d of the trace cannot be used, so nothing from there on was read: %v.", number, err)
			return t
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		t.problem = fmt.Sprintf("Line %d of the trace is longer than %d MB, so nothing from there on was read.", number+1, maxTraceLine>>20)
	case err != nil:
		t.problem = fmt.Sprintf("The trace cannot be read: %v.", err)
	case len(t.events) == 0:
		t.problem = "The trace is empty."
	case !t.stopped():
		t.problem = "The trace has no run-stopped event: it was cut short, or is still being written."
	}
	return t
}

func (t *trace) stopped() bool {
	return len(t.events) > 0 && t.events[len(t.events)-1].kind == "run-stopped"
}

func (t *trace) add(line []byte) error {
	e, err := parseEvent(line)
	if len(t.events) == 0 {
		t.runID = e.runID
	}
	switch first := len(t.events) == 0; {
	case err != nil:
		return err
	case first != (e.kind == "run-started"):
		return errors.New("run-started must be the first event, and only that")
	case first:
	case t.stopped():
		return errors.New("it follows run-stopped")
	case e.runID != t.runID || e.traceID != t.events[0].traceID:
		return errors.New("it belongs to another run or trace")
	case e.sequence <= t.events[len(t.events)-1].sequence:
		return errors.New("its sequence number does not rise")
	}
	t.events = append(t.events, e)
	return nil
}

func parseEvent(line []byte) (e event, err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(line, &fields); err != nil {
		return e, fmt.Errorf("it is not a JSON object (%w)", err)
	}
	has := func(key string, value any) bool { return json.Unmarshal(fields[key], value) == nil }
	isID := func(key string, id *string) bool { return has(key, id) && len(*id) >= 1 && len(*id) <= 256 }
	named, version := isID("run_id", &e.runID), 0
	timed := has("timestamp", &e.at) && !e.at.IsZero()
	_, offset := e.at.Zone()
	e.at, e.data = e.at.UTC(), fields["data"]
	switch {
	case !has("schema_version", &version):
		return e, errors.New("it has no whole number as its schema_version")
	case version != traceVersion:
		return e, fmt.Errorf("it has schema version %d, and Viewport reads version %d", version, traceVersion)
	case !named || !isID("trace_id", &e.traceID):
		return e, errors.New("its run_id and trace_id must have 1 to 256 bytes")
	case !has("sequence", &e.sequence) || e.sequence < 1:
		return e, errors.New("its sequence is not a positive whole number")
	case !timed || offset != 0:
		return e, errors.New("its timestamp is not a time in UTC")
	case !has("type", &e.kind) || !eventType().MatchString(e.kind):
		return e, errors.New("its type is not a name")
	case !bytes.HasPrefix(e.data, []byte("{")):
		return e, errors.New("its data is not an object")
	case len(fields) != 7:
		return e, errors.New("it has keys that a trace event does not")
	}
	return e, nil
}

// lenient reads valid JSON. A field of the wrong type is left empty, which its user must allow for.
func lenient[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}
