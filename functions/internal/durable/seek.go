package durable

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/functions/internal/remote"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/internal/wspipe"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	promptTries  = 3 // a stale route, this node, and the one that it names
	firstPause   = 2 * time.Millisecond
	longestPause = 200 * time.Millisecond
)

// seeker is the way to an object on any node.
type seeker struct{ *stub }

func (s seeker) Visit(ctx context.Context, e host.Event) (wait func() error, err error) {
	d := s.directory
	node, delay, began := d.routes.recall(s.at), firstPause, time.Now()
	for try := 0; ; try++ {
		if node == "" {
			node = d.choose(s.at, try)
		}
		if node == d.Cluster.Self().ID {
			wait, err = s.visit(ctx, e, "")
		} else if wait, err = s.forward(ctx, e, node); err == nil {
			d.routes.learn(s.at, node)
			return wait, nil
		} else if _, declined := errors.AsType[*remote.DeclinedError](err); !declined {
			return nil, err
		}
		next, elsewhere := d.misplaced(err)
		if !elsewhere || ctx.Err() != nil {
			return wait, s.explain(ctx, err)
		}
		d.routes.forget(s.at)
		if node = next; try+1 < promptTries {
			continue
		}
		switch {
		case d.ctx.Err() != nil:
			return nil, errStopping()
		case time.Since(began) > limits.ObjectSearch:
			return nil, &wire.Fault{Message: fmt.Sprintf("No node could take the Durable Object within %v.", limits.ObjectSearch), Retryable: true}
		case !pause.For(ctx, delay):
			return nil, context.Cause(ctx)
		}
		delay = min(2*delay, longestPause)
	}
}

// forward sends an event to another node. One that cannot be reached has declined it.
func (s seeker) forward(ctx context.Context, e host.Event, node string) (wait func() error, err error) {
	d := s.directory
	var pipe func() (a, b *wspipe.End)
	if fetch, ok := e.(*host.FetchEvent); ok && fetch.Request.WantsWebSocket() {
		class, err := d.Class(ctx, s.at.Namespace)
		if err != nil {
			return nil, s.explain(ctx, err)
		}
		pipe = class.World.Pipe
	}
	conn, err := d.Cluster.Dial(ctx, node, service)
	if err != nil {
		return nil, &remote.DeclinedError{}
	}
	return remote.Visit(ctx, conn, remote.Call{Address: s.at, Name: s.name, Depth: s.depth, From: d.origin(s.at)}, e, pipe)
}

// misplaced reports whether an event that has not run may yet find its object
// somewhere, and on which node if that is known.
func (d *Directory) misplaced(err error) (node string, elsewhere bool) {
	if err == nil || d.Cluster == nil {
		return "", false
	}
	if owned, ok := errors.AsType[*pages.OwnedError](err); ok {
		return owned.Node, true
	}
	if declined, ok := errors.AsType[*remote.DeclinedError](err); ok {
		return declined.Node, true
	}
	return "", errors.Is(err, pages.ErrFenced) || errors.Is(err, kvstore.ErrUnavailable) || errors.Is(err, kvstore.ErrUnknown)
}
