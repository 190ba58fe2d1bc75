package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

// shortWait is how long a caller waits for a node that timed out last time, so
// that a silent node does not cost every caller the whole of patience.
const shortWait = 50 * time.Millisecond

// link is one attempt to connect to an address, and then its connection.
type link struct {
	doubtful bool          // the attempt before it timed out
	settled  chan struct{} // closed once the rest is set
	conn     *http.ClientConn
	err      error
}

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
	if l != nil && !l.broken() {
		return l, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.life.Err() != nil {
		return nil, net.ErrClosed
	}
	if l = e.links[address]; l != nil && !l.broken() {
		return l, nil
	}
	next := &link{doubtful: l != nil && errors.Is(l.err, errSilent), settled: make(chan struct{})}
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
