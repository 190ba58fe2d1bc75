package host

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/ledgestore/ledge/functions/internal/coding"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

var errRecalled = errors.New("the request that sent it is over")

// dealings is what an exchange has going on by RPC, under its lock.
type dealings struct {
	loans map[*loan]struct{}

	// tenants counts what a session's caller still holds of it. A session has
	// no answer, and counts as delivered once nothing is left.
	tenants int
}

// loan is a body or an export that one exchange has passed to another.
type loan struct {
	upload
	over atomic.Bool
}

// newLoan needs the lock.
func (x *Exchange) newLoan(h *handle, tenant bool) *loan {
	if d, ok := coding.Beneath(h.body).(*download); ok && !h.borrowed {
		d.keep()
	}
	l := &loan{upload: upload{content: h, source: h.body}}
	if x.dealings.loans == nil {
		x.dealings.loans = map[*loan]struct{}{}
	}
	x.dealings.loans[l] = struct{}{}
	giveBack, leave := x.borrow(h), x.occupy(tenant)
	l.release = func() {
		giveBack()
		x.mu.Lock()
		delete(x.dealings.loans, l)
		x.mu.Unlock()
		leave()
	}
	return l
}

func (l *loan) Read(p []byte) (int, error) {
	n, err := l.upload.Read(p)
	if err != nil && err != io.EOF && l.over.Load() { //nolint:errorlint // a wrapped EOF is a failure
		err = errRecalled
	}
	return n, err
}

// Close works in the background, since it needs the lender's lock.
func (l *loan) Close() error {
	if !l.over.Swap(true) {
		go l.upload.Close() //nolint:errcheck // it cannot fail
	}
	return nil
}

// occupy counts a tenant, if it is one, until leave is called. It needs the lock, and leave takes it.
func (x *Exchange) occupy(tenant bool) (leave func()) {
	if !tenant {
		return func() {}
	}
	x.dealings.tenants++
	return func() {
		x.mu.Lock()
		x.dealings.tenants--
		empty := x.dealings.tenants == 0
		x.mu.Unlock()
		if empty {
			x.deliver()
		}
	}
}

// recall takes back, once the answer is delivered, the loans that would keep the
// exchange from ending. One that means to go on gives up only its request's body.
// It needs the lock.
func (x *Exchange) recall(goesOn bool) {
	for l := range x.dealings.loans {
		if l.content.borrowed || !goesOn {
			_ = l.Close() // it cannot fail
		}
	}
}

// lendPayload gives the script a body that behaves like one it fetched: it is
// closed when the exchange ends, unless the script has answered with it.
func (x *Exchange) lendPayload(p Payload) wire.Body {
	if p.Body == nil {
		return wire.Body{Place: wire.Inline, Data: p.Data}
	}
	d := &download{body: p.Body, upload: &upload{content: &handle{}, release: func() {}}}
	d.ctx, d.stop = context.WithCancelCause(context.Background())
	d.spare = context.AfterFunc(x.ctx, func() { d.stop(errRecalled) })
	context.AfterFunc(d.ctx, func() { _ = p.Body.Close() }) // it was only read from
	return x.lendPerishable(&handle{body: d, length: p.Length})
}
