package functions

import (
	"context"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

func (w world) Entrypoint(m *wire.RemoteCall, caller *invoke.Call) func(context.Context) (*host.Exchange, error) {
	call, ok := w.serviceCall(m.Binding, m.Props, caller)
	if !ok {
		return nil
	}
	call.Session, call.Request = true, &web.Request{Client: caller.Request.Client}
	return func(ctx context.Context) (*host.Exchange, error) {
		if call.Depth > limits.Hops {
			return nil, errTooDeep
		}
		x, err := w.admit(ctx, call)
		if err != nil {
			return nil, w.serviceError(ctx, call.Script, err)
		}
		return x, nil
	}
}
