package host

import (
	"errors"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

var errTooManyHandles = fmt.Errorf("more than %d RPC stubs and streams are open: dispose of those that are no longer needed", limits.RPCHandles)

// Parcel is a structured value on its way between two exchanges. The server
// never looks inside the value.
type Parcel struct {
	Value  Payload
	Bodies []Payload
	Stubs  []Stub
}

// Payload is bytes: a few in Data, or else any number in Body.
type Payload struct {
	Data   []byte
	Body   io.ReadCloser // which may be closed at any time, more than once and under any lock
	Length int64         // of Body, or web.UnknownLength
}

// Close lets go of all that the parcel carries.
func (p *Parcel) Close() {
	for _, payload := range append([]Payload{p.Value}, p.Bodies...) {
		if payload.Body != nil {
			_ = payload.Body.Close() // it was only read from
		}
	}
	for _, stub := range p.Stubs {
		stub.Release()
	}
}

// claimParcel claims every part even if one is refused, since only closing them
// frees the runner's side. It needs the lock.
func (x *Exchange) claimParcel(m *wire.Parcel, tenant bool) (p Parcel, err error) {
	payload := func(ref wire.Body) Payload {
		if ref.Place == wire.Inline || ref.Place == wire.NoBody {
			return Payload{Data: ref.Data}
		}
		h, refusal := x.claim(ref)
		if refusal != nil {
			err = errors.Join(err, refusal)
			return Payload{}
		}
		return Payload{Body: x.newLoan(h, tenant), Length: h.length}
	}
	p.Value = payload(m.Value)
	for _, ref := range m.Bodies {
		p.Bodies = append(p.Bodies, payload(ref))
	}
	for _, ref := range m.Stubs {
		if stub, refusal := x.claimExport(ref.ID, tenant); refusal != nil {
			err = errors.Join(err, refusal)
		} else {
			p.Stubs = append(p.Stubs, stub)
		}
	}
	if err == nil && len(m.Bodies)+len(m.Stubs) > 0 && len(x.dealings.loans) > limits.RPCHandles {
		err = errTooManyHandles
	}
	if err != nil {
		p.Close()
	}
	return p, err
}

// lendParcel takes the lock.
func (x *Exchange) lendParcel(p *Parcel) wire.Parcel {
	m := wire.Parcel{Value: x.lendPayload(p.Value)}
	for _, payload := range p.Bodies {
		m.Bodies = append(m.Bodies, x.lendPayload(payload))
	}
	for _, stub := range p.Stubs {
		m.Stubs = append(m.Stubs, x.lend(&handle{body: &heldStub{stub: stub}}))
	}
	return m
}
