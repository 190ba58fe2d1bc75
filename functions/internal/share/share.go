// Package share divides a capacity of the server among scripts, so that it is
// bounded and no one script can use it up.
package share

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Pool is a capacity, of which one script may hold half.
type Pool struct {
	what     string
	half     int64
	patience time.Duration
	all      *semaphore.Weighted

	mu       sync.Mutex
	accounts map[string]*account // of scripts that hold or await some
}

type account struct {
	*semaphore.Weighted
	users int
}

// New returns a pool whose takers wait at most patience. Errors name it by what.
func New(what string, capacity int64, patience time.Duration) *Pool {
	return &Pool{what: what, half: capacity / 2, patience: patience, all: semaphore.NewWeighted(capacity), accounts: map[string]*account{}}
}

// Take waits for n units. release may be called more than once.
func (p *Pool) Take(ctx context.Context, script string, n int64) (release func(), err error) {
	own := p.join(script)
	if err = p.acquire(ctx, own.Weighted, n); err == nil {
		if err = p.acquire(ctx, p.all, n); err != nil {
			own.Release(n)
		}
	}
	if err != nil {
		p.leave(script, own)
		return nil, err
	}
	return sync.OnceFunc(func() {
		p.all.Release(n)
		own.Release(n)
		p.leave(script, own)
	}), nil
}

func (p *Pool) acquire(ctx context.Context, from *semaphore.Weighted, n int64) error {
	if from.TryAcquire(n) {
		return nil
	}
	waiting, stop := context.WithTimeout(ctx, p.patience)
	defer stop()
	if from.Acquire(waiting, n) == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("too many %s: read or cancel the bodies of earlier answers", p.what)
}

func (p *Pool) join(script string) *account {
	p.mu.Lock()
	defer p.mu.Unlock()
	own := p.accounts[script]
	if own == nil {
		own = &account{Weighted: semaphore.NewWeighted(p.half)}
		p.accounts[script] = own
	}
	own.users++
	return own
}

func (p *Pool) leave(script string, own *account) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if own.users--; own.users == 0 {
		delete(p.accounts, script)
	}
}
