package host

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

// abandon gives up on the answer. A request that has called waitUntil is left the
// time that it would have had after answering.
func (x *Exchange) abandon(cause error) outcome {
	x.mu.Lock()
	abandoned := x.extended && !x.answered && !x.ended && x.call.Schedule == nil
	if x.abandoned = abandoned; abandoned {
		x.traceFailure(cause)
	}
	x.mu.Unlock()
	if abandoned {
		return outcome{err: cause}
	}
	x.abort(cause)
	return <-x.outcome
}

// deliver gives the request's body back to the caller: no new call may use it,
// and those that do are waited for.
func (x *Exchange) deliver() {
	x.mu.Lock()
	x.delivered = time.Now()
	x.recall(x.extended || x.webSockets.upgraded())
	x.mu.Unlock()
	x.borrowers.Wait()
}

// passThrough honours ctx.passThroughOnException, or returns err.
func (x *Exchange) passThrough(ctx context.Context, err error) (*web.Response, error) {
	failure, ok := errors.AsType[*ScriptError](err)
	if !ok || !failure.passThrough || x.call.Origin == nil || x.spent {
		return nil, err
	}
	if !failure.declined {
		x.runner.console.print(slog.LevelWarn, "script failed; passing the request through", failure.Reason)
	}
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
	case x.answered || x.call.Schedule != nil:
		return violation("request %d needs no answer", x.id)
	}
	content, err := x.claim(m.Body)
	if x.abandoned {
		if x.answered = true; err == nil {
			go content.close() // which may need the lock
		}
		return nil
	}
	if err != nil {
		return violation("%v", err)
	}
	response := newResponse(&m, content, x.call.Request.Method)
	if err := x.checkUpgrade(x.call.Request, response); err != nil {
		x.reject(err)
		return nil
	}
	if x.webSockets.answer != nil {
		x.runner.countUpgrade(x)
	}
	if x.answered = true; x.trace != nil {
		x.trace.Respond(m.Status)
	}
	x.outcome <- outcome{response: response, streaming: x.adopt(response, m.Encoded)}
	return nil
}

func newResponse(m *wire.Response, content *handle, method string) *web.Response {
	response := &web.Response{Status: m.Status, Reason: m.StatusText, Header: m.Header, Body: content.body, Length: content.length}
	if content.body == nil && method == "HEAD" {
		response.Length = declaredLength(m.Header)
	}
	dropFraming(&response.Header)
	return response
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

func (x *Exchange) fail(f wire.Frame) error {
	var m wire.Failure
	if err := wire.Decode(f.Payload, &m); err != nil {
		return err
	}
	failure := failed(m.Reason)
	failure.passThrough, failure.declined, failure.cause = m.PassThrough, m.Declined, x.lastIOError()
	if failure.fault = m.Fault; f.Kind == wire.Fail {
		x.end(failure)
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	switch {
	case x.ended:
	case x.answered:
		return violation("request %d answered twice", x.id)
	default:
		x.reject(failure)
	}
	return nil
}

// reject answers with an error. The lock is held.
func (x *Exchange) reject(err error) {
	x.traceFailure(err)
	x.answered = true
	x.outcome <- outcome{err: err}
}
