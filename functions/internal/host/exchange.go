package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// Exchange is one request in a runner, and owns all that the script opens for
// it. It is answered once, and ends once: later than its answer if a body is
// still streaming or the script called waitUntil.
type Exchange struct {
	runner  *Runner
	id      uint64
	call    invoke.Call
	world   World
	outcome chan outcome // receives exactly one

	ctx    context.Context // outlives the caller's, and ends with the exchange
	cancel context.CancelCauseFunc

	// borrowers counts the calls that are using the request's body.
	borrowers sync.WaitGroup

	calls      atomic.Int32 // in progress
	lastActive atomic.Int64 // Unix nanoseconds

	mu         sync.Mutex
	handles    map[uint32]*handle
	streams    map[uint32]*stream
	lastHandle uint32
	fetches    int
	operations int
	ioErr      error
	delivered  time.Time // when the caller had the whole answer
	answered   bool
	spent      bool // the script has read, or passed on, the request's body
	ended      bool
}

type outcome struct {
	response *web.Response
	err      error
}

func newExchange(ctx context.Context, r *Runner, id uint64, call invoke.Call) *Exchange {
	x := &Exchange{runner: r, id: id, call: call, outcome: make(chan outcome, 1)}
	x.lastActive.Store(time.Now().UnixNano())
	x.ctx, x.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	return x
}

// Run sends the request and waits for the script's answer.
func (x *Exchange) Run(ctx context.Context) (*web.Response, error) {
	x.world.Spend(1, 0)
	if err := x.send(); errors.Is(err, wire.ErrTooLarge) {
		x.end(failed("the request's head is too large"))
	} // after any other error the runner dies, which ends the exchange

	var out outcome
	select {
	case out = <-x.outcome:
	case <-ctx.Done():
		x.abort(ctx.Err())
		out = <-x.outcome
	}
	if out.err != nil {
		x.deliver()
		return x.passThrough(ctx, out.err)
	}
	if s, streaming := out.response.Body.(*stream); streaming {
		s.onClose = x.deliver
	} else {
		x.deliver()
	}
	return out.response, nil
}

func (x *Exchange) send() error {
	r := x.call.Request
	m := wire.Request{Method: r.Method, URL: r.URL(), Header: r.Header, Bucket: x.call.Bucket, CF: x.call.CF}
	if r.Body != nil {
		m.Body = x.lend(&handle{body: r.Body, length: r.Length, borrowed: true})
	}
	return x.runner.conn.Send(wire.Fetch, x.id, 0, &m)
}

// deliver gives the request's body back to the caller: no new call may use it,
// and those that do are waited for.
func (x *Exchange) deliver() {
	x.mu.Lock()
	x.delivered = time.Now()
	x.mu.Unlock()
	x.borrowers.Wait()
}

// passThrough honours ctx.passThroughOnException, or returns err.
func (x *Exchange) passThrough(ctx context.Context, err error) (*web.Response, error) {
	failure, ok := errors.AsType[*ScriptError](err)
	if !ok || !failure.passThrough || x.call.Origin == nil || x.spent {
		return nil, err
	}
	x.runner.console.print(slog.LevelWarn, "script failed; passing the request through", failure.Reason)
	return x.call.Origin(ctx, x.call.Request)
}

func (x *Exchange) respond(payload []byte) error {
	var m wire.Response
	if err := wire.Decode(payload, &m); err != nil {
		return err
	}
	if err := m.Check(); err != nil {
		return violation("%v", err)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	switch {
	case x.ended:
		return nil
	case x.answered:
		return violation("request %d answered twice", x.id)
	}
	content, err := x.claim(m.Body)
	if err != nil {
		return violation("%v", err)
	}
	response := &web.Response{Status: m.Status, Header: m.Header, Body: content.body, Length: content.length}
	if content.body == nil && x.call.Request.Method == "HEAD" {
		response.Length = declaredLength(m.Header)
	}
	dropFraming(&response.Header)
	x.answered = true
	x.outcome <- outcome{response: response}
	return nil
}

func declaredLength(h web.Header) int64 {
	if n, err := strconv.ParseInt(h.Get("content-length"), 10, 64); err == nil && n >= 0 {
		return n
	}
	return web.UnknownLength
}

// dropFraming removes the headers that describe a connection, not a message.
func dropFraming(h *web.Header) {
	for _, name := range [...]string{"content-length", "transfer-encoding", "connection", "keep-alive", "trailer", "upgrade"} {
		h.Delete(name)
	}
}

// expire ends an exchange that has outstayed a limit on wall time.
func (x *Exchange) expire(now time.Time) {
	x.mu.Lock()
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
	if x.ended {
		return
	}
	x.ended = true
	x.runner.forget(x)
	for _, h := range x.handles {
		if !h.reading { // its reader will close it
			h.close()
		}
	}
	x.handles = nil

	failure, blamed := errors.AsType[*ScriptError](err)
	switch {
	case !x.answered && err == nil:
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
