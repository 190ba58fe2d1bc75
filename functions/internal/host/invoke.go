package host

import (
	"context"
	"fmt"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
)

// Services is the part of a World that RPC goes to.
type Services interface {
	// Entrypoint returns what admits a session to the script behind the binding of m, or nil if there is none.
	Entrypoint(m *wire.RemoteCall, call *invoke.Call) func(context.Context) (*Exchange, error)
}

func (x *Exchange) prepareInvoke(payload []byte) (job, error) {
	var m wire.RemoteCall
	if err := wire.Decode(payload, &m); err != nil {
		return nil, err
	}
	if err := wire.CheckPath(m.Path); err != nil {
		return nil, violation("%v", err)
	}
	args, err := x.claimParcel(&m.Args, false)
	if err != nil {
		return nil, err
	}
	target, err := x.callee(&m)
	if err != nil {
		args.Close()
		return nil, err
	}
	e := &InvokeEvent{Path: m.Path, Get: m.Get, Args: args}
	return func() (wire.Message, error) {
		wait, err := target.Visit(x.ctx, e)
		if err == nil {
			err = wait()
		}
		if err != nil {
			args.Close()
			return nil, err
		}
		return &wire.Result{Threw: e.Threw, Value: x.lendParcel(&e.Result)}, nil
	}, nil
}

// callee decides where the call being prepared goes, or refuses it.
func (x *Exchange) callee(m *wire.RemoteCall) (Target, error) {
	if len(x.handles) > limits.RPCHandles {
		return nil, errTooManyHandles
	}
	if m.Binding != "" {
		return x.service(m)
	}
	if x.operations++; x.operations > limits.BindingCalls {
		return nil, fmt.Errorf("too many calls of bindings and RPC stubs: the limit is %d for a request", limits.BindingCalls)
	}
	if m.Object != nil {
		return x.object(m.Object)
	}
	if h := x.handles[m.Export]; h != nil {
		if held, ok := h.body.(*heldStub); ok {
			held.unsent.Add(1)
			return x.inLine(held, held), nil
		}
	}
	return nil, violation("stub %d is not available", m.Export)
}

// service counts as a subrequest, so that scripts which call each other come to an end.
func (x *Exchange) service(m *wire.RemoteCall) (Target, error) {
	admit := x.world.Entrypoint(m, &x.call)
	if admit == nil {
		return nil, fmt.Errorf("the binding %.70q is no service, and has no method but fetch", m.Binding)
	}
	counted, stop, err := x.fetches.begin(x.ctx, wire.Ticket{})
	if err != nil {
		return nil, err
	}
	return session(func(ctx context.Context) (Stub, error) {
		defer stop(nil)
		defer context.AfterFunc(ctx, func() { stop(errAborted) })()
		callee, err := admit(counted)
		if err != nil {
			return nil, err
		}
		return callee.Open(strings.Join(m.Path, "."))
	}), nil
}

// session is the Target that gives each call a request of its own.
type session func(context.Context) (Stub, error)

func (open session) Visit(ctx context.Context, e Event) (wait func() error, err error) {
	entry, err := open(ctx)
	if err != nil {
		return nil, err
	}
	defer entry.Release()
	return entry.Visit(ctx, e)
}
