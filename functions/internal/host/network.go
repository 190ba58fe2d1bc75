package host

import (
	"context"

	"github.com/ledgestore/ledge/functions/internal/coding"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// Network is the part of a World that a script's fetches reach.
type Network interface {
	// Onward returns where the global fetch leads: to the network, or for the
	// call's own host to its Origin.
	Onward(call *invoke.Call, own bool) Fetcher

	// Fetcher returns where the binding of m leads during a call, or nil for nowhere.
	Fetcher(m *wire.Subrequest, call *invoke.Call) Fetcher

	// Coder applies and removes the script's Content-Encoding.
	Coder() coding.Coder

	// Pipe returns the two ends of a new WebSocket, counted as the script's.
	Pipe() (a, b *wspipe.End)
}

// Fetcher answers a request. It may go on reading the request's body until it
// closes it, which it need not do before its answer is closed. ctx lasts as long
// as the answer is wanted. The text of an error is thrown in the script.
type Fetcher func(ctx context.Context, r *web.Request) (*web.Response, error)
