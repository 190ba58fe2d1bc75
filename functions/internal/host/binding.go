package host

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// World is all that one version of a script can reach beyond its requests.
type World interface {
	Network
	Connector
	Services

	// Binding returns what a name leads to during a call, or nil for nothing.
	Binding(name string, call *invoke.Call) Binding

	// Object returns the way to a Durable Object during a call. It does not wait.
	Object(ref *wire.ObjectRef, call *invoke.Call) (Target, error)

	// Spend meters requests and CPU time.
	Spend(requests int64, cpu time.Duration)

	// Record begins the trace of a call, or returns nil if nobody listens.
	Record(call *invoke.Call) *tail.Recorder
}

// Binding is the server's side of a member of env. The text of an error is
// thrown in the script.
type Binding interface {
	Serve(ctx context.Context, op Operation) (Outcome, error)
}

// Operation is a script's call of a binding. Nothing in it has been checked.
type Operation struct {
	Method string
	Args   []byte    // JSON
	Body   io.Reader // or nil; it is only lent, and is the very value if untouched
	Length int64     // or web.UnknownLength
}

// Outcome is a binding's answer.
type Outcome struct {
	Value  any           // sent as JSON
	Body   io.ReadCloser // or nil; it stays in the server until the script reads it
	Length int64

	// Wanted says that the script is sure to read Body, so that a short one
	// had better go with the answer.
	Wanted bool
}

func (x *Exchange) prepareOperation(payload []byte) (job, error) {
	var m wire.Operation
	if err := wire.Decode(payload, &m); err != nil {
		return nil, err
	}
	if m.Args.Place != wire.Inline && m.Args.Place != wire.InRunner {
		return nil, violation("a call of a binding has no arguments")
	}
	args, err := x.claim(m.Args)
	if err != nil {
		return nil, err
	}
	// Both are claimed even for a refusal: only closing them frees the runner's side.
	content, unusable := x.claim(m.Body)
	if unusable != nil {
		content = &handle{}
	}
	binding, refusal := x.binding(m.Binding)
	release := x.borrow(content)
	return func() (wire.Message, error) {
		defer release()
		defer content.close()
		defer args.close()
		if err := cmp.Or(unusable, refusal); err != nil {
			return nil, err
		}
		return x.operate(binding, m.Method, args, content)
	}, nil
}

func (x *Exchange) binding(name string) (Binding, error) {
	if x.operations++; x.operations > limits.BindingCalls {
		return nil, fmt.Errorf("too many calls of bindings: the limit is %d for a request", limits.BindingCalls)
	}
	if binding := x.world.Binding(name, &x.call); binding != nil {
		return binding, nil
	}
	return nil, fmt.Errorf("this request has no binding %.70q", name)
}

func (x *Exchange) operate(binding Binding, method string, args, content *handle) (wire.Message, error) {
	if args.length < 0 || args.length > limits.ArgumentBytes {
		return nil, fmt.Errorf("%.70s: the arguments are larger than %d MiB", method, limits.ArgumentBytes>>20)
	}
	op := Operation{Method: method, Args: make([]byte, args.length), Body: content.body, Length: content.length}
	if _, err := io.ReadFull(args.body, op.Args); err != nil {
		return nil, err
	}
	ctx, finished := x.callContext()
	defer finished()
	out, err := binding.Serve(ctx, op)
	if err != nil {
		if content.borrowed {
			x.noteIOError(err) // the client may be to blame
		}
		return nil, err
	}

	var m wire.Outcome
	if out.Body != nil {
		if m.Body, err = x.offer(&handle{body: out.Body, length: out.Length}, out.Wanted); err != nil {
			return nil, err
		}
	}
	value, err := json.Marshal(out.Value)
	if m.Value = (wire.Body{Place: wire.Inline, Data: value}); len(value) > wire.InlineBytes {
		m.Value = x.lend(&handle{body: web.NewBuffer(value), length: int64(len(value))})
	}
	return &m, err
}

// offer lends a body, or sends a short one that is wanted and saves a round trip.
func (x *Exchange) offer(h *handle, wanted bool) (wire.Body, error) {
	if !wanted || h.length < 0 || h.length > wire.InlineBytes {
		return x.lendPerishable(h), nil
	}
	defer h.close()
	chunk, err := h.readChunk()
	if err != nil {
		return wire.Body{}, fmt.Errorf("read the body: %w", err)
	}
	return wire.Body{Place: wire.Inline, Data: chunk.Data}, nil
}
