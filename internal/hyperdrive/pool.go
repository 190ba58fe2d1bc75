package hyperdrive

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ledgestore/ledge/kvstore"
)

const (
	maxWait = 15 * time.Second // for a connection to be free
	maxIdle = 10 * time.Minute
)

var errClosed = errors.New("the Hyperdrive config has changed, or the server is stopping")

// pool is the connections of one revision of a config.
type pool struct {
	config   *pgconn.Config
	revision kvstore.Revision
	loanTime time.Duration
	reserved atomic.Int64    // bytes, for its sessions' statements
	ctx      context.Context // ends the sessions
	end      context.CancelFunc

	// slots has an element for each connection that is in use. One is opened
	// only when none is idle, so this bounds them all.
	slots chan struct{}

	mu       sync.Mutex
	idle     []*backend // the latest to be used is last
	sessions map[cancelKey]*session
	reported map[string]string // what the database says of itself on signing in
}

func newPool(c *Config, revision kvstore.Revision, loanTime time.Duration) (*pool, error) {
	config, err := c.driver()
	if err != nil {
		return nil, err
	}
	p := &pool{config: config, revision: revision, loanTime: loanTime, slots: make(chan struct{}, c.Connections), sessions: map[cancelKey]*session{}}
	p.ctx, p.end = context.WithCancel(context.Background())
	return p, nil
}

// open starts a session, and returns the driver's end of it.
func (p *pool) open() net.Conn {
	ours, theirs := net.Pipe()
	go newSession(p, ours).serve()
	return theirs
}

// lend returns a connection that has the state of s and no other. It must be given back.
func (p *pool) lend(ctx context.Context, s *session) (*backend, error) {
	ctx, stop := context.WithTimeout(ctx, maxWait)
	defer stop()
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, fmt.Errorf("all %d connections to the database stayed in use for %v", cap(p.slots), maxWait)
	}
	b, err := p.working(ctx, s)
	if err != nil {
		<-p.slots
		return nil, err
	}
	if err := b.adopt(ctx, s); err != nil {
		p.giveBack(b, false)
		return nil, err
	}
	return b, nil
}

func (p *pool) working(ctx context.Context, s *session) (*backend, error) {
	for ctx.Err() == nil {
		b := p.take(func(b *backend) bool { return b.user == s }, func(b *backend) bool { return b.user == nil }, func(*backend) bool { return true })
		if b == nil {
			break
		}
		if b.revive(ctx, s) == nil {
			return b, nil
		}
		b.close()
	}
	b, err := dial(ctx, p.config)
	if err != nil {
		return nil, withoutAddress(err)
	}
	p.note(b.pg)
	return b, nil
}

// take removes the idle connection that best meets the wishes, which come in order.
func (p *pool) take(wishes ...func(*backend) bool) *backend {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, wish := range wishes {
		for i, b := range slices.Backward(p.idle) {
			if wish(b) {
				b.expiry.Stop()
				p.idle = slices.Delete(p.idle, i, i+1)
				return b
			}
		}
	}
	return nil
}

// giveBack ends a loan. A connection that is not between transactions must not be kept.
func (p *pool) giveBack(b *backend, keep bool) {
	defer func() { <-p.slots }()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !keep || p.ctx.Err() != nil {
		_ = b.pg.Conn().Close() // the database rolls back
		return
	}
	b.rested = time.Now()
	b.expiry = time.AfterFunc(maxIdle, func() {
		if p.take(func(other *backend) bool { return other == b }) != nil {
			b.close()
		}
	})
	p.idle = append(p.idle, b)
}

// forget resets what an ended session used, so that its locks go now and the
// next session need not wait. If every connection is in use, none is idle for long.
func (p *pool) forget(s *session) {
	p.mu.Lock()
	delete(p.sessions, s.key)
	p.mu.Unlock()
	select {
	case p.slots <- struct{}{}:
	default:
		return
	}
	b := p.take(func(b *backend) bool { return b.user == s })
	if b == nil {
		<-p.slots
		return
	}
	ctx, stop := context.WithTimeout(p.ctx, maxWait)
	defer stop()
	p.giveBack(b, b.reset(ctx) == nil)
}

// doubt has each idle connection tried before it is lent, as what broke one may have broken all.
func (p *pool) doubt() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.idle {
		b.rested = time.Time{}
	}
}

func (p *pool) note(pg *pgconn.PgConn) {
	reported := map[string]string{}
	for _, name := range []string{
		"server_version", "server_encoding", "client_encoding", "DateStyle", "IntervalStyle", "TimeZone", "integer_datetimes",
		"standard_conforming_strings", "is_superuser", "session_authorization", "default_transaction_read_only", "in_hot_standby",
	} {
		if value := pg.ParameterStatus(name); value != "" {
			reported[name] = value
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reported = reported
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end()
	for _, b := range p.idle {
		b.expiry.Stop()
		go b.close()
	}
	p.idle = nil
}
