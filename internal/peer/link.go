package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
)

// shortWait is how long a caller waits for a node that timed out last time, so
// that a silent node does not cost every caller the whole of patience.
const shortWait = 50 * time.Millisecond

// linkUses is how many calls and streams a connection is given. HTTP/2 has ids
// for twice as many, and then refuses every one though the connection stays up.
const linkUses = 1 << 29

// link is one attempt to connect to an address, and then its connection.
type link struct {
	left     atomic.Int64  // of its uses
	doubtful bool          // the attempt before it timed out
	settled  chan struct{} // closed once the rest is set
	conn     *http.ClientConn
	err      error
}

// take reports whether l can be used once more.
func (l *link) take() bool { return l != nil && !l.broken() && l.left.Add(-1) >= 0 }

func (l *link) broken() bool {
	select {
	case <-l.settled:
		return l.err != nil || l.conn.Err() != nil
	default:
		return false
	}
}

func (l *link) close() {
	if l.conn != nil {
		_ = l.conn.Close() // its streams report the loss
	}
}

// retire closes a link that has been used up, once its last stream has ended.
func (l *link) retire(ctx context.Context) {
	<-l.settled
	for busy := l.conn != nil; busy; { // the first pause is for callers who have yet to send
		busy = pause.For(ctx, patience) && l.conn.InFlight() > 0
	}
	l.close()
}

// connect returns the connection to a node, which all callers share.
func (e *Endpoint) connect(ctx context.Context, to Target) (*http.ClientConn, error) {
	l, err := e.link(to.Address)
	if err == nil {
		err = l.wait(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s at %s: %w", ErrUnreachable, to.ID, to.Address, err)
	}
	return l.conn, nil
}

func (l *link) wait(ctx context.Context) error {
	select {
	case <-l.settled:
		return l.err
	default:
	}
	var tired <-chan time.Time
	if l.doubtful {
		tired = time.After(shortWait)
	}
	select {
	case <-l.settled:
		return l.err
	case <-tired:
		return errSilent
	case <-ctx.Done():
		return ctx.Err()
	}
}

var errSilent = errors.New("it does not answer")

func (e *Endpoint) link(address string) (*link, error) {
	e.mu.RLock()
	l := e.links[address]
	e.mu.RUnlock()
	if l.take() {
		return l, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.life.Err() != nil {
		return nil, net.ErrClosed
	}
	if l = e.links[address]; l.take() {
		return l, nil
	}
	next := &link{settled: make(chan struct{})}
	next.left.Store(linkUses)
	if l != nil && l.broken() {
		next.doubtful = errors.Is(l.err, errSilent)
	} else if l != nil {
		e.tasks.Go(func() { l.retire(e.life) })
	}
	e.links[address] = next
	e.tasks.Go(func() {
		defer close(next.settled)
		ctx, cancel := context.WithTimeout(e.life, patience)
		defer cancel()
		if next.conn, next.err = e.transport.NewClientConn(ctx, "https", address); next.err != nil && ctx.Err() != nil {
			next.err = errSilent // not the context's error, which a caller would take for its own
		}
	})
	return next, nil
}
