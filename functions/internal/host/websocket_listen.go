package host

import (
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// listener is the body of a handle whose socket the script has accepted. Its
// calls are parked here, so that waiting for a message takes no goroutine.
type listener struct {
	*wspipe.End
	exchange *Exchange
	call     chan uint32 // holds the one that waits
	gone     chan struct{}
	closing  sync.Once
}

func (x *Exchange) awaitMessage(f wire.Frame) error {
	var ref wire.Body
	if err := wire.Decode(f.Payload, &ref); err != nil {
		return err
	}
	h := x.handles[ref.ID]
	if h == nil {
		return violation("socket %d is not available", ref.ID)
	}
	if end, ok := h.body.(*wspipe.End); ok {
		l := &listener{End: end, exchange: x, call: make(chan uint32, 1), gone: make(chan struct{})}
		h.body = l
		end.Listen(l.receive)
	}
	l, ok := h.body.(*listener)
	if !ok || len(l.call) > 0 {
		return violation("socket %d cannot be listened to", ref.ID)
	}
	x.visits.resting = false
	x.calls.Add(1)
	l.call <- f.ID
	return nil
}

// receive answers a call with each piece of m.
func (l *listener) receive(m wspipe.Message) {
	x := l.exchange
	for _, piece := range wire.Pieces(0, m) {
		select {
		case id := <-l.call:
			x.mu.Lock()
			x.topUp()
			x.mu.Unlock()
			x.reply(id, func() (wire.Message, error) { return piece, nil })
			x.lastActive.Store(time.Now().UnixNano())
			x.calls.Add(-1)
		case <-l.gone:
			return
		}
	}
}

func (l *listener) Close() error {
	l.closing.Do(func() { close(l.gone) })
	return l.End.Close()
}
