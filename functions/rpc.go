package functions

import (
	"context"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

func (w world) Entrypoint(binding string, caller *invoke.Call) func(context.Context) (*host.Exchange, error) {
	for _, b := range w.script.Bindings {
		if b.Name != binding || b.Kind != settings.Service {
			continue
		}
		call := invoke.Call{Script: b.Service, Entrypoint: b.Entrypoint, Session: true, Depth: depthOf(caller) + 1}
		call.Request = &web.Request{Client: caller.Request.Client}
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
	return nil
}
