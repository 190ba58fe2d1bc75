package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// Exchange is one request in a runner, and owns all that the script opens for
// it. It is answered once, and ends once: later than its answer if a body is
// still streaming or the script called waitUntil.
type Exchange struct {
	runner   *Runner
	id       uint64
	call     invoke.Call
	world    World
	traced   bool
	resident *resident    // nil unless the exchange is a Durable Object
	outcome  chan outcome // receives exactly one

	ctx    context.Context // outlives the caller's, and ends with the exchange
	cancel context.CancelCauseFunc

	// borrowers counts the calls that are using the request's body.
	borrowers sync.WaitGroup

	visiting sync.Mutex // held while a visit is numbered and sent

	calls      atomic.Int32 // in progress
	lastActive atomic.Int64 // Unix nanoseconds

	mu          sync.Mutex
	handles     map[uint32]*handle
	streams     map[uint32]*stream
	lastHandle  uint32
	mostHandles int // at one time
	fetches     fetches
	webSockets  webSockets
	tcp         tcpSockets
	dealings    dealings
	operations  int
	visits      visits
	lines       lines
	trace       *tail.Recorder // nil if nobody listens, and at the end
	ioErr       error
	delivered   time.Time // when the caller had the whole answer
	answered    bool
	extended    bool // by waitUntil
	abandoned   bool // by the caller, before the answer
	spent       bool // the script has read, or passed on, the request's body
	ended       bool
}

type outcome struct {
	response  *web.Response
	streaming bool // closing the response delivers the exchange
	err       error
}

func newExchange(ctx context.Context, r *Runner, id uint64, call invoke.Call, world World) *Exchange {
	x := &Exchange{runner: r, id: id, call: call, world: world, outcome: make(chan outcome, 1)}
	x.lastActive.Store(time.Now().UnixNano())
	x.ctx, x.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	return x
}

// Run sends the request and waits for the script's answer.
func (x *Exchange) Run(ctx context.Context) (*web.Response, error) {
	x.world.Spend(1, 0)
	if x.call.Schedule != nil {
		var stop func()
		ctx, stop = context.WithTimeoutCause(ctx, limits.Scheduled, failed(fmt.Sprintf("the scheduled event took more than %v", limits.Scheduled)))
		defer stop()
	}
	if err := x.send(); errors.Is(err, wire.ErrTooLarge) {
		x.end(failed("the request's head is too large"))
	} // after any other error the runner dies, which ends the exchange

	var out outcome
	select {
	case out = <-x.outcome:
	case <-ctx.Done():
		out = x.abandon(context.Cause(ctx))
	}
	if out.err != nil {
		x.deliver()
		return x.passThrough(ctx, out.err)
	}
	if x.call.Schedule != nil {
		return &web.Response{Status: http.StatusNoContent}, nil
	}
	if !out.streaming {
		x.deliver()
	}
	return out.response, nil
}

func (x *Exchange) send() error {
	id := x.traceMark()
	if s := x.call.Schedule; s != nil {
		return x.runner.conn.Send(wire.Schedule, x.id, id, &wire.Trigger{Cron: s.Cron, Time: s.Time.UnixMilli()})
	}
	r := x.call.Request
	m := wire.Request{Method: r.Method, URL: r.URL(), Header: r.Header, Bucket: x.call.Bucket, CF: x.call.CF, Entry: x.entry()}
	if r.Body != nil {
		m.Body = x.lend(&handle{body: r.Body, length: r.Length, borrowed: true})
	}
	return x.runner.conn.Send(wire.Fetch, x.id, id, &m)
}

func (x *Exchange) entry() wire.Entry {
	return wire.Entry{Name: x.call.Entrypoint, Props: x.call.Props, Cloned: x.call.Loopback}
}

// expire ends an exchange that has outstayed a limit on wall time.
func (x *Exchange) expire(now time.Time) {
	if x.resident != nil {
		x.age(now)
		return
	}
	retired := x.runner.Status().Retired
	x.mu.Lock()
	if x.webSockets.upgraded() && !x.delivered.IsZero() && !retired {
		x.delivered = now
	}
	overdue := !x.delivered.IsZero() && now.Sub(x.delivered) > limits.WaitUntil
	silent := !x.answered && x.calls.Load() == 0 && now.Sub(time.Unix(0, x.lastActive.Load())) > limits.Silence
	x.mu.Unlock()
	switch {
	case overdue:
		x.abort(failed(fmt.Sprintf("waitUntil work was still running %v after the answer", limits.WaitUntil)))
	case silent:
		x.abort(failed(fmt.Sprintf("the handler neither answered nor did any I/O for %v", limits.Silence)))
	}
}

// abort ends the exchange from the server's side.
func (x *Exchange) abort(err error) {
	x.end(err)
	x.runner.conn.Signal(wire.Abort, x.id, 0)
}

// end releases everything that the exchange holds. err is nil if all went well.
func (x *Exchange) end(err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.endLocked(err)
}

func (x *Exchange) endLocked(err error) {
	if x.ended {
		return
	}
	x.leaveRoster(err)
	x.ended = true
	x.runner.forget(x)
	for _, h := range x.handles {
		if !h.reading { // its reader will close it
			h.close()
		}
	}
	x.handles = nil
	x.endVisits(err)

	if x.traceFailure(err); x.trace != nil {
		x.trace.Finish()
		x.trace = nil
	}
	failure, blamed := errors.AsType[*ScriptError](err)
	switch {
	case x.resident != nil:
		if blamed {
			x.runner.console.print(slog.LevelError, "object was reset", failure.Reason)
		}
	case !x.answered && err == nil && x.call.Schedule == nil:
		x.outcome <- outcome{err: failed("the handler finished without an answer")}
	case !x.answered:
		x.outcome <- outcome{err: err}
	case blamed:
		x.runner.console.print(slog.LevelError, "script failed after answering", failure.Reason)
	}
	x.cancel(err)
}

func (x *Exchange) lastIOError() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.ioErr
}
