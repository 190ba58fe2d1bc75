// Package tail tells listeners what a script's events did. An event that nobody
// listens to costs one atomic load.
package tail

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/invoke"
)

// ErrTooMany means that a script has all the listeners that it may.
var ErrTooMany = errors.New("too many tails")

// Hub holds the listeners of every script. Its zero value is ready for use.
type Hub struct {
	count atomic.Int32
	node  *cluster.Node
	leave func()

	mu        sync.Mutex
	listeners map[string][]*listener
}

type listener struct {
	traces chan invoke.Trace
	missed bool
	ctx    context.Context // ends before traces is closed
	end    context.CancelFunc
}

// Listen returns the traces of a script's events that begin from now on. The
// channel is closed when ctx ends, or by End.
func (h *Hub) Listen(ctx context.Context, script string) (<-chan invoke.Trace, error) {
	l, err := h.add(ctx, script)
	if err != nil {
		return nil, err
	}
	if h.node != nil {
		h.gather(script, l)
	}
	return l.traces, nil
}

func (h *Hub) add(ctx context.Context, script string) (*listener, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.listeners[script]) >= limits.Tails {
		return nil, fmt.Errorf("%w: %s already has %d", ErrTooMany, script, limits.Tails)
	}
	if h.listeners == nil {
		h.listeners = map[string][]*listener{}
	}
	l := &listener{traces: make(chan invoke.Trace, limits.TailBacklog)}
	l.ctx, l.end = context.WithCancel(ctx)
	h.listeners[script] = append(h.listeners[script], l)
	h.count.Add(1)
	context.AfterFunc(l.ctx, func() { h.drop(func(other *listener) bool { return other == l }) })
	return l, nil
}

// End dismisses every listener.
func (h *Hub) End() {
	if h.leave != nil {
		h.leave()
	}
	h.drop(func(*listener) bool { return true })
}

func (h *Hub) drop(match func(*listener) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for script, all := range h.listeners {
		h.listeners[script] = slices.DeleteFunc(all, func(l *listener) bool {
			if !match(l) {
				return false
			}
			l.end()
			close(l.traces)
			h.count.Add(-1)
			return true
		})
		if len(h.listeners[script]) == 0 {
			delete(h.listeners, script)
		}
	}
}

func (h *Hub) heard(script string) bool {
	if h.count.Load() == 0 {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.listeners[script]) > 0
}

func (h *Hub) publish(trace invoke.Trace) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, l := range h.listeners[trace.Script] {
		l.offer(trace)
	}
}

// offer never waits: a slow listener loses traces, and is told so. The caller holds the hub's lock.
func (l *listener) offer(trace invoke.Trace) {
	if l.ctx.Err() != nil {
		return
	}
	trace.Truncated = trace.Truncated || l.missed
	select {
	case l.traces <- trace:
		l.missed = false
	default:
		l.missed = true
	}
}
