package host

import (
	"context"
	"sync"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// lines keeps an exchange's calls to each target in the order that the script
// made them, though each has a goroutine of its own. It is under the exchange's lock.
type lines struct {
	last     map[any]*place
	reserved *place // by the call being prepared
}

// place is one call's place in a line, and the Target that waits its turn.
type place struct {
	exchange *Exchange
	key      any
	target   Target
	ahead    <-chan struct{} // nil at the front
	left     chan struct{}
	leaving  sync.Once
}

// inLine gives the call being prepared the next place among those with its key.
func (x *Exchange) inLine(key any, target Target) Target {
	p := &place{exchange: x, key: key, target: target, left: make(chan struct{})}
	if x.lines.last == nil {
		x.lines.last = map[any]*place{}
	}
	if ahead := x.lines.last[key]; ahead != nil {
		p.ahead = ahead.left
	}
	x.lines.last[key], x.lines.reserved = p, p
	return p
}

// object returns the way to a Durable Object, for the call being prepared.
func (x *Exchange) object(ref *wire.ObjectRef) (Target, error) {
	target, err := x.world.Object(ref, &x.call)
	if err != nil {
		return nil, err
	}
	return x.inLine(ref.ID, target), nil
}

// taken returns the place of the call just prepared, or nil. Whatever becomes of
// that call, it must leave.
func (l *lines) taken() (p *place) {
	p, l.reserved = l.reserved, nil
	return p
}

func (p *place) Visit(ctx context.Context, e Event) (wait func() error, err error) {
	defer p.leave()
	p.awaitTurn()
	return p.target.Visit(ctx, e)
}

func (p *place) awaitTurn() {
	if p.ahead != nil {
		<-p.ahead
	}
}

func (p *place) leave() {
	if p == nil {
		return
	}
	p.leaving.Do(func() {
		p.awaitTurn()
		close(p.left)
		x := p.exchange
		x.mu.Lock()
		defer x.mu.Unlock()
		if x.lines.last[p.key] == p {
			delete(x.lines.last, p.key)
		}
	})
}
