package hold

import (
	"context"
	"fmt"
)

// Wait says how long Report waits. The payload is spooled in every case.
type Wait int

const (
	// NoWait returns once the payload is spooled.
	NoWait Wait = iota
	// WaitIfServed waits for Reply, but gives ErrNoServer as soon as no server is connected.
	WaitIfServed
	// WaitAlways waits for Reply across restarts of the server.
	WaitAlways
	// Last is NoWait, and ends a run whose process is outside.
	Last
)

// Report makes a Hook frame in the run held in dir, after all the output that
// was written before it. It gives ErrEnded if the run is over.
func Report(ctx context.Context, dir string, payload []byte, wait Wait) (answer []byte, err error) {
	if len(payload) > MaxPayload {
		return nil, ErrTooLarge
	}
	reply, err := exchange(ctx, dir, record{kind: opReport, arg: int64(wait), data: payload})
	switch {
	case err == nil && reply.kind == opReply:
		return reply.data, nil
	case err == nil:
		return nil, refusal(string(reply.data))
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case holderGone(err):
		return nil, ErrEnded
	default:
		return nil, fmt.Errorf("report to the run's holder: %w", err)
	}
}

func exchange(ctx context.Context, dir string, request record) (record, error) {
	conn, err := dial(ctx, dir)
	if err != nil {
		return record{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	// A holder of another version hangs up early, but says so first.
	if err := request.send(conn); err != nil && !holderGone(err) {
		return record{}, err
	}
	return readRecord(conn)
}
