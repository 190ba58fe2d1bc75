package host

import (
	"strings"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
)

// InvokeEvent calls the method at the end of a path of properties, or reads the property there.
type InvokeEvent struct {
	Path []string
	Get  bool
	Args Parcel

	Threw  bool
	Result Parcel

	export uint32 // or zero for an object itself
}

func (e *InvokeEvent) frame(x *Exchange) (wire.Kind, wire.Message) {
	m := &wire.Invocation{Export: e.export, Path: e.Path, Get: e.Get, Args: x.lendParcel(&e.Args)}
	if e.export == 0 {
		return wire.VisitMethod, m
	}
	return wire.VisitExport, m
}

func (e *InvokeEvent) accept(x *Exchange, payload []byte) (err error) {
	var m wire.Result
	if err := wire.Decode(payload, &m); err != nil {
		return err
	}
	e.Threw = m.Threw
	e.Result, err = x.claimParcel(&m.Value, x.call.Session)
	return err
}

func (e *InvokeEvent) discard() { e.Result.Close() }

func (e *InvokeEvent) describe() invoke.TraceEvent {
	return invoke.TraceEvent{RPCMethod: strings.Join(e.Path, ".")}
}
