package functions

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/coding"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// loopMark, in the CDN-Loop header of RFC 8586, carries a request's depth over
// the network, so that scripts that fetch each other's addresses come to an end.
const loopMark = "ledge; hops="

var errTooDeep = fmt.Errorf("subrequest depth limit exceeded: a request may pass through %d more scripts", limits.Hops)

func (w world) Coder() coding.Coder {
	return coding.Coder{Memory: w.reach.windows, Script: w.script.Name}
}

func (w world) Fetcher(m *wire.Subrequest, caller *invoke.Call) host.Fetcher {
	if call, ok := w.serviceCall(m.Binding, m.Props, caller); ok {
		call.CF = m.CF
		return w.service(call)
	}
	if b, ok := w.script.Binding(m.Binding); ok && b.Kind == settings.Assets {
		return func(ctx context.Context, r *web.Request) (*web.Response, error) {
			return w.fetchAsset(ctx, w.script, r)
		}
	}
	return nil
}

// serviceCall addresses a call by way of a service binding or a member of ctx.exports.
// An entrypoint trusts its props, so a runner chooses only those of its own script.
func (w world) serviceCall(binding string, props []byte, caller *invoke.Call) (invoke.Call, bool) {
	depth := depthOf(caller) + 1
	if export, own := strings.CutPrefix(binding, wire.LoopbackPrefix); own {
		return invoke.Call{Script: w.script.Name, Entrypoint: export, Props: props, Loopback: true, Depth: depth}, true
	}
	b, ok := w.script.Binding(binding)
	return invoke.Call{Script: b.Service, Entrypoint: b.Entrypoint, Props: b.Props, Depth: depth}, ok && b.Kind == settings.Service
}

func (w world) Onward(call *invoke.Call, own bool) host.Fetcher {
	depth := depthOf(call) + 1
	return func(ctx context.Context, r *web.Request) (*web.Response, error) {
		if depth > limits.Hops {
			return nil, errTooDeep
		}
		r.Header.Add("cdn-loop", loopMark+strconv.Itoa(depth))
		if own {
			return call.Origin(ctx, r)
		}
		return w.reach.client.Fetch(ctx, w.script.Name, r)
	}
}

func (w world) service(call invoke.Call) host.Fetcher {
	return func(ctx context.Context, r *web.Request) (*web.Response, error) {
		if call.Depth > limits.Hops {
			return nil, errTooDeep
		}
		if call.Request = r; r.Body != nil && r.Length >= 0 {
			r.Header.Set("content-length", strconv.FormatInt(r.Length, 10))
		}
		result, err := w.Run(ctx, call)
		if err != nil {
			return nil, w.serviceError(ctx, call.Script, err)
		}
		return result.Response, nil
	}
}

// serviceError words the failure of a call of another script for the caller.
func (w world) serviceError(ctx context.Context, script string, err error) error {
	if errors.Is(err, invoke.ErrFailed) || errors.Is(err, invoke.ErrNoScript) || errors.Is(err, invoke.ErrBusy) || ctx.Err() != nil {
		return fmt.Errorf("service %s: %v", script, err) //nolint:errorlint // its kind must not pass for the caller's own
	}
	w.log.Error("a call of a service binding failed", "script", w.script.Name, "service", script, "error", err)
	return errors.New("internal error; the server's log has the cause")
}

// depthOf returns how many scripts a call has come through, here or over the network.
func depthOf(call *invoke.Call) int {
	hops := call.Depth
	for item := range strings.SplitSeq(call.Request.Header.Get("cdn-loop"), ",") {
		if text, ours := strings.CutPrefix(strings.TrimSpace(item), loopMark); ours {
			n, _ := strconv.ParseUint(text, 10, 16) // 0 if malformed
			hops = max(hops, int(n))
		}
	}
	return hops
}
